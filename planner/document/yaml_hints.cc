#include "planner/document/yaml_hints.h"

#include "planner/base/text.h"

namespace htn {
namespace {

bool Has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Whether an entry such as `hp[e]`, or `in [a, b]`, stands inside YAML's own brackets.
bool HasBracketInFlow(std::string_view line) {
  int depth = 0;
  char previous = ':';
  for (const char c : line) {
    const bool starts_value = Has(":-,[{", {&previous, 1});
    if (c == '[' && !starts_value && depth > 0) return true;
    if ((c == '[' || c == '{') && starts_value) ++depth;
    if ((c == ']' || c == '}') && depth > 0) --depth;
    if (!IsSpace(c)) previous = c;
  }
  return false;
}

std::string_view Hint(std::string_view complaint, std::string_view line) {
  const std::string_view indentation = line.substr(0, line.find_first_not_of(" \t"));
  if (Has(complaint, "tab") || (Has(complaint, "indent") && Has(indentation, "\t"))) {
    return "indent with spaces";
  }
  if (Has(line, "\u00a0") || Has(line, "\u3000"))
    return "retype this line's no-break or wide space as a plain one";
  if (Has(line, "\uff1a")) return "retype this line's full-width colon as ': '";
  if (Trim(line).starts_with("//")) return "a comment starts with '#'";
  if (Trim(line).starts_with("```")) return "remove the Markdown fence";
  if (HasBracketInFlow(line)) {
    return "YAML refuses an unquoted 'hp[e]' inside [...] or {...}; quote the expression, or write "
           "it without the outer brackets";
  }
  if (Has(complaint, "tag") || Has(line, ": !")) {
    return "YAML reads '!' as the start of a tag; write 'not'";
  }
  if (Has(line, " ? ")) return "write a choice as 'a if condition else b'";
  if (Has(complaint, "nested block mapping")) {
    return "YAML reads ': ' as the start of a value; give each key its own line, and write a "
           "parameter as 'Cover c'";
  }
  if (Has(complaint, "trailing content")) return "put quotes around the whole value";
  if (Has(complaint, "block sequence on the same line")) {
    return "start a list on the next line, and put no space after a minus sign";
  }
  if (Has(complaint, "multiline plain key")) {
    return "a ':' is missing on this line, or the next line is indented too far";
  }
  if (Has(complaint, "expected ':'")) return "write 'key: value', with a space after the colon";
  if (Has(complaint, "indent") || Has(complaint, "end of block")) {
    return "the keys of one map, and the dashes of one list, must start in the same column";
  }
  return "";
}

}  // namespace

std::string ExplainYamlError(std::string_view complaint, std::string_view line) {
  const std::string_view hint = Hint(complaint, line);
  return Cat("invalid YAML: ", complaint, hint.empty() ? "" : "; ", hint);
}

}  // namespace htn
