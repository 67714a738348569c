// Reads, tests, effects and calls: the shapes that domains are mostly made of, and that a compiler
// treats specially. operators.cc holds the general expressions.
#include "tests/property/generate/expression_writer.h"

#include <utility>

#include "absl/strings/match.h"
#include "tests/property/generate/data_writer.h"

namespace htn::property {

Term ExpressionWriter::Declare(const std::string& type) {
  return locals_.emplace_back(Term{type, vocabulary_.NewName("v")});
}

int ExpressionWriter::Depth() {
  return random_.Percent(vocabulary_.style.intricate) ? random_.Between(1, 3) : 0;
}

// The locals and plain variables of a type, the locals several times each to make them likelier.
std::vector<Term> ExpressionWriter::Sources(const std::string& type) const {
  std::vector<Term> sources;
  for (const Term& local : locals_) {
    if (Fits(local.type, type)) sources.insert(sources.end(), 3, local);
  }
  for (const Symbol& symbol : vocabulary_.symbols) {
    if (symbol.keys.empty() && Fits(symbol.type, type)) {
      sources.push_back({symbol.type, symbol.name});
    }
  }
  return sources;
}

// A value of an enum or object type that is seldom null.
std::optional<Term> ExpressionWriter::Member(const std::string& type) {
  std::vector<Term> sources = Sources(type);
  if (!IsObject(type)) sources.push_back({type, random_.Pick(vocabulary_.enums.at(type))});
  if (sources.empty()) return std::nullopt;
  return random_.Pick(sources);
}

std::optional<Term> ExpressionWriter::Access(const Symbol& symbol, const Term* focus) {
  Texts keys;
  std::vector<int> focusable;
  for (const std::string& type : symbol.keys) {
    if (focus != nullptr && Fits(focus->type, type)) focusable.push_back(std::ssize(keys));
    std::optional<std::string> key;
    if (!IsObject(type) && !vocabulary_.enums.contains(type)) {
      key = type == "bool" ? "flag" : type == "vec3" ? "vec3(1, 0, count)" : "count";
    } else if (random_.Percent(4)) {
      key = Any(type, 1);
    } else if (const auto member = Member(type)) {
      key = member->text;
    }
    if (!key) return std::nullopt;
    keys.push_back(*key);
  }
  if (focus != nullptr) {
    if (focusable.empty()) return std::nullopt;
    keys[random_.Pick(focusable)] = focus->text;
  }
  if (symbol.section == "derived" || keys.empty()) {
    return Term{symbol.type, Applied(symbol.name, Join(keys))};
  }
  return Term{symbol.type, Cat({symbol.name, "[", Join(keys), "]"})};
}

// Drops the focus if none of the symbols can take it as a key.
std::optional<Term> ExpressionWriter::AccessAny(std::vector<const Symbol*> symbols,
                                                const Term* focus) {
  for (int left = static_cast<int>(symbols.size()); left > 0; --left) {
    std::swap(symbols[random_.Between(0, left - 1)], symbols[left - 1]);
    if (auto term = Access(*symbols[left - 1], focus)) return term;
  }
  return focus == nullptr ? std::nullopt : AccessAny(std::move(symbols), nullptr);
}

std::optional<Term> ExpressionWriter::Read(const std::string& type, const Term* focus) {
  const std::vector<Term> sources = Sources(type);
  if (focus == nullptr && !sources.empty() && random_.Percent(40)) return random_.Pick(sources);
  std::vector<const Symbol*> symbols;
  for (const Symbol& symbol : vocabulary_.symbols) {
    if (Fits(symbol.type, type)) symbols.push_back(&symbol);
  }
  if (focus == nullptr && !locals_.empty() && random_.Percent(70)) focus = &locals_.back();
  if (auto term = AccessAny(symbols, focus)) return term;
  if (sources.empty()) return std::nullopt;
  return random_.Pick(sources);
}

std::string ExpressionWriter::IntConstant() {
  return Hazard() ? ExtremeInt(random_) : random_.Numeral(random_.Percent(10) ? -2 : 0, 4);
}

std::string ExpressionWriter::FloatConstant() {
  return Hazard() ? "1e308" : random_.OneOf({"0.0", "0.1", "0.25", "0.5", "1.0", "1.5", "-1.0"});
}

std::string ExpressionWriter::Test(const Term* focus) {
  if (!locals_.empty() && random_.Percent(15)) {
    return TestOf(focus != nullptr ? *focus : random_.Pick(locals_));
  }
  std::vector<const Symbol*> symbols;
  symbols.reserve(vocabulary_.symbols.size());
  for (const Symbol& symbol : vocabulary_.symbols) symbols.push_back(&symbol);
  return TestOf(AccessAny(symbols, focus).value_or(Term{"bool", "flag"}));
}

std::string ExpressionWriter::TestOf(const Term& term) {
  const std::string& text = term.text;
  if (term.type == "bool") return Cat({random_.Percent(35) ? "not " : "", text});
  if (term.type == "vec3") {
    if (random_.Percent(60)) return TestOf({"float", text + random_.OneOf({".x", ".y", ".z"})});
    return Cat({text, random_.OneOf({" == ", " != ", " != "}), Vector(0)});
  }
  if (term.type == "int" || Fits(term.type, "float")) {
    const bool whole = random_.Percent(term.type == "int" ? 95 : 30);
    const std::string bound = whole ? IntConstant() : FloatConstant();
    const std::string less = random_.OneOf({" < ", " <= "});
    switch (random_.Between(0, 7)) {
      case 0:
        return Cat({random_.Numeral(-1, 1), less, text, " <= ", random_.Numeral(1, 6)});
      case 1:
        return Cat({bound, random_.OneOf({" < ", " <= ", " > ", " >= "}), text});
      case 2:
        return Cat({text, random_.OneOf({" == ", " != ", " != "}), bound});
      case 3:
        return Cat({text, random_.OneOf({" > 0", " != 0", " >= 1", " >= 0", " == 0"})});
      case 4:
        return Cat({text, less, random_.Numeral(3, 8)});
      case 5:
        return Cat({"not ", text, less, bound});
      default:
        return Cat({text, random_.OneOf({" < ", " <= ", " > ", " >= "}), bound});
    }
  }
  const std::string equality = random_.OneOf({" == ", " != ", " != "});
  if (!IsObject(term.type) && random_.Percent(75)) {
    const Texts& members = vocabulary_.enums.at(term.type);
    if (random_.Percent(70)) return Cat({text, equality, random_.Pick(members)});
    return Cat({text, " in [", random_.Pick(members), ", ", random_.Pick(members), "]"});
  }
  if (Fits(term.type, "Unit") && random_.Percent(15)) {
    const Term narrowed{term.type == "Unit" ? random_.OneOf({"Hero", "Beast"}) : term.type, text};
    // A test of an expression with a loop or a draw in it narrows nothing.
    if (random_.Percent(40) || absl::StrContains(text, " for ") ||
        absl::StrContains(text, "random")) {
      return Cat({text, random_.OneOf({" is ", " is not "}), narrowed.type});
    }
    return Cat({"(", text, " is ", narrowed.type, " and ", Test(&narrowed), ")"});
  }
  const bool wider = Fits(term.type, "Unit") && random_.Percent(30);
  std::optional<Term> other = wider ? Term{"Unit", "who"} : Read(term.type);
  for (int retry = 0; retry < 3 && other && other->text == text; ++retry) other = Read(term.type);
  if (IsObject(term.type) && (!other || random_.Percent(25))) return Cat({text, equality, "null"});
  return Cat({text, equality, other ? other->text : text});
}

Texts ExpressionWriter::Conditions(int count) {
  Texts conditions(count);
  for (std::string& condition : conditions) {
    const int depth = Depth();
    condition = depth == 0 ? Test() : Bool(depth);
  }
  return conditions;
}

// ` for v in T`, perhaps with a filter. Brings `v` into scope.
std::string ExpressionWriter::Loop(const std::string& type) {
  const bool narrower = type == "Unit" && random_.Percent(20);
  const Term local = Declare(narrower ? random_.OneOf({"Hero", "Beast", "Ghost"}) : type);
  const std::string loop = Cat({" for ", local.text, " in ", local.type});
  return random_.Percent(55) ? Cat({loop, " if ", Test(&local)}) : loop;
}

std::optional<std::string> ExpressionWriter::Drawn(const std::string& type, int depth) {
  ExpressionWriter inner = *this;
  inner.may_draw_ = true;
  if (type == "bool" && inner.Draws()) return "(random(0, 2) > 0)";
  return inner.Any(type, depth);
}

std::string ExpressionWriter::Hold() {
  std::vector<const Symbol*> symbols;
  for (const Symbol& symbol : vocabulary_.symbols) {
    if (symbol.section == "world" && symbol.type == "bool" && symbol.writable())
      symbols.push_back(&symbol);
  }
  ExpressionWriter inner = *this;
  const std::string suffix = random_.Percent(15)
                                 ? inner.Loop(RandomKeyType(random_, vocabulary_.style))
                             : random_.Percent(10) ? " if " + Test()
                                                   : "";
  const Term* const focus = inner.locals_.empty() ? nullptr : &inner.locals_.back();
  return inner.AccessAny(symbols, focus).value_or(Term{}).text + suffix;  // `taken` always fits.
}

std::string ExpressionWriter::Effect(const Term* focus) {
  ExpressionWriter inner = *this;
  std::string suffix;
  Term looped;
  if (random_.Percent(vocabulary_.style.tables / 4)) {
    for (int count = random_.Percent(20) ? 2 : 1; count > 0; --count) {
      suffix += inner.Loop(RandomKeyType(random_, vocabulary_.style));
    }
    looped = inner.locals_.back();
    focus = &looped;
  } else if (random_.Percent(8)) {
    suffix = " if " + Test();
  }
  std::vector<const Symbol*> symbols;
  for (const Symbol& symbol : vocabulary_.symbols) {
    if (symbol.writable()) symbols.push_back(&symbol);
  }
  const Term target = inner.AccessAny(symbols, focus).value_or(Term{"bool", "flag"});
  return Cat({target.text, inner.Change(target), suffix});
}

// An assignment's operator and value.
std::string ExpressionWriter::Change(const Term& target) {
  const std::string& text = target.text;
  const bool finite = vocabulary_.style.finite;
  const std::string mode = finite ? " = " : random_.OneOf({" = ", " += ", " += ", " -= ", " *= "});
  const int depth = Depth();
  if (target.type == "int") {
    if (finite && depth > 0) return Cat({" = ", Int(depth), " % 3"});
    if (finite) return " = " + (random_.Percent(50) ? IntConstant() : "(" + text + " + 1) % 3");
    if (depth > 0 || random_.Percent(15)) return mode + Int(depth);
    if (random_.Percent(65)) return mode + IntConstant();
    const std::string factor = random_.Percent(70) ? random_.Numeral(-3, 3) : IntConstant();
    Texts terms = {random_.Pick<std::string>({text + " * " + factor, factor + " * " + text, text}),
                   IntConstant()};
    if (random_.Percent(25)) std::swap(terms[0], terms[1]);
    return Cat({" = ", terms[0], random_.OneOf({" + ", " - "}), terms[1]});
  }
  if (Fits(target.type, "float")) return mode + (finite ? FloatConstant() : Number(depth));
  if (target.type == "vec3") return mode + (mode == " *= " ? Number(depth) : Vector(depth));
  if (target.type == "bool" && depth == 0) {
    return " = " + (random_.Percent(25) ? "not " + text : random_.OneOf({"true", "false"}));
  }
  if (IsObject(target.type) && Hazard()) return " = null";
  std::optional<std::string> value = Any(target.type, depth);
  for (int retry = 0; retry < 3 && value == text; ++retry) value = Any(target.type, depth);
  return " = " + value.value_or("null");
}

std::string ExpressionWriter::Call(const Callee& callee, bool may_loop) {
  ExpressionWriter inner = *this;
  std::string loops;
  Texts arguments;
  for (const Term& parameter : callee.parameters) {
    const std::string& type = parameter.type;
    std::optional<std::string> argument =
        inner.Drawn(type, IsObject(type) && !Hazard() ? 0 : Depth());
    const bool rangeable = IsObject(type) || vocabulary_.enums.contains(type);
    const int eagerness = 10 + vocabulary_.style.teams / 2;
    if (!argument || (may_loop && rangeable && random_.Percent(eagerness))) {
      loops += inner.Loop(type);
      argument = inner.locals_.back().text;
    }
    arguments.push_back(*argument);
  }
  if (may_loop && loops.empty() && random_.Percent(vocabulary_.style.intricate / 4)) {
    loops = random_.Percent(70) ? " if " + Test() : inner.Loop("Mood");
  }
  return Applied(callee.name, Join(arguments)) + loops;
}

}  // namespace htn::property
