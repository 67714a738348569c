// General expressions of each type. Each is one operand, in brackets unless it is an atom. Unless a
// hazard is drawn, divisors, roots and logarithms are guarded.
#include "tests/property/generate/expression_writer.h"

namespace htn::property {

std::optional<std::string> ExpressionWriter::Any(const std::string& type, int depth) {
  if (type == "bool") return Bool(depth);
  if (type == "int") return Int(depth);
  if (type == "float") return Float(depth);
  if (type == "vec3") return Vector(depth);
  std::optional<Term> term = depth > 0 ? Read(type) : std::nullopt;
  if (!term) term = Member(type);
  if (!term) return std::nullopt;
  const std::optional<Term> other = depth > 1 ? Member(term->type) : std::nullopt;
  if (!other) return term->text;
  return Cat({"(", term->text, " if ", Bool(depth - 1), " else ", other->text, ")"});
}

std::string ExpressionWriter::Conditional(const std::string& type, int depth) {
  return Cat({"(", Any(type, depth).value_or(""), " if ", Bool(depth), " else ",
              Any(type, depth).value_or(""), ")"});
}

std::string ExpressionWriter::Generator(const std::string& function, const std::string& type,
                                        int depth) {
  ExpressionWriter inner = *this;
  std::string loops;
  if ((function == "min" || function == "max") && !Hazard()) {
    const Term local = inner.Declare(vocabulary_.style.objects ? "Place" : "Tool");
    loops = Cat({" for ", local.text, " in ", local.type});
  } else {
    for (int count = random_.Percent(20) ? 2 : 1; count > 0; --count) {
      loops += inner.Loop(RandomKeyType(random_, vocabulary_.style));
    }
  }
  const Term local = inner.locals_.back();
  const std::string item =
      type == "bool" && depth == 0 ? inner.Test(&local) : inner.Any(type, depth).value_or("");
  return Cat({function, "(", item, loops, ")"});
}

std::string ExpressionWriter::Bool(int depth) {
  if (depth-- == 0)
    return random_.Percent(3) ? random_.OneOf({"true", "false"}) : "(" + Test() + ")";
  const std::string comparison = random_.OneOf({" < ", " <= ", " > ", " >= ", " == ", " != "});
  switch (random_.Between(0, 10)) {
    case 0:
      return Cat({"(not ", Bool(depth), ")"});
    case 1:
      return Cat({"(", Bool(depth), " and ", Bool(depth), ")"});
    case 2:
      return Cat({"(", Bool(depth), " or ", Bool(depth), ")"});
    case 3:
      return Cat({"(", Bool(0), " and ", Bool(0), " or ", Bool(depth), " or ", Bool(0), ")"});
    case 4:
      return Cat({"(", Int(depth), comparison, Int(depth), ")"});
    case 5:
      return Cat({"(", Number(depth), comparison, Number(depth), ")"});
    case 6:
      return Cat({"(", Number(0), " <= ", Number(depth), comparison, Number(0), ")"});
    case 7:
      return Cat({"(", Bool(depth), random_.OneOf({" == ", " != "}), Bool(depth), ")"});
    case 8:
      return Conditional("bool", depth);
    default:
      return Generator(random_.OneOf({"any", "all"}), "bool", depth);
  }
}

std::string ExpressionWriter::Int(int depth) {
  if (Draws()) {
    if (depth == 0 && !Hazard()) return Cat({"random(", random_.Numeral(0, 1), ", 3)"});
    return Cat({"random(", Hazard() ? "count" : "-1", ", abs(", Int(depth / 2), "))"});
  }
  if (depth-- == 0) {
    const auto read = random_.Percent(70) ? Read("int") : std::nullopt;
    return read ? read->text : IntConstant();
  }
  switch (random_.Between(0, vocabulary_.style.floats ? 8 : 7)) {
    case 0:
    case 1:
      return Cat({"(", Int(depth), random_.OneOf({" + ", " - ", " * "}), Int(depth), ")"});
    case 2:
      return Cat({"(", Int(depth), random_.OneOf({" // ", " % "}),
                  Hazard() ? Int(depth) : random_.OneOf({"2", "3", "4", "-1", "-2"}), ")"});
    case 3:
      return Cat({random_.OneOf({"(-(", "(abs("}), Int(depth), "))"});
    case 4:
      if (random_.Percent(30)) return Cat({"clamp(", Int(depth), ", ", Int(0), ", ", Int(0), ")"});
      return Cat({random_.OneOf({"min(", "max("}), Int(depth), ", ", Int(depth),
                  random_.OneOf({")", ")", ", 2)"})});
    case 5:
      return Conditional("int", depth);
    case 6:
    case 7:
      return Generator(random_.OneOf({"sum", "sum", "min", "max"}), "int", depth);
    default:
      return Cat({random_.OneOf({"floor(", "ceil("}), Float(depth), ")"});
  }
}

std::string ExpressionWriter::Float(int depth) {
  if (Draws())
    return Cat({"random(", Hazard() ? "count" : "-0.5", ", abs(", Float(depth / 2), "))"});
  if (depth-- == 0) {
    const auto read = random_.Percent(65) ? Read("float") : std::nullopt;
    return read ? read->text : FloatConstant();
  }
  const auto positive = [&] {
    return Hazard() ? Number(depth) : Cat({"(abs(", Number(depth), ") + 0.5)"});
  };
  switch (random_.Between(0, 12)) {
    case 0:
      return Cat({"(", Float(depth), random_.OneOf({" + ", " - ", " * "}), Number(depth), ")"});
    case 1:
      return Cat({"(", Number(depth), " / ", positive(), ")"});
    case 2:
      return Cat(
          {"(", Float(depth), random_.OneOf({" // ", " % ", " // -", " % -"}), positive(), ")"});
    case 3:
      return Cat({"((", positive(), ") ** ", random_.OneOf({"2", "0.5", "-1", "0"}), ")"});
    case 4:
      return Cat({random_.OneOf({"(-(", "(abs(", "(exp("}), Float(depth), "))"});
    case 5:
      return Cat({random_.OneOf({"sqrt(", "log("}), positive(), ")"});
    case 6:
      return Cat({random_.OneOf({"min(", "max("}), Number(depth), ", ", Float(depth), ")"});
    case 7:
      return Cat({"distance(", Vector(depth), ", ", Vector(depth), ")"});
    case 8:
      return Cat({Vector(depth), random_.OneOf({".x", ".y", ".z"})});
    case 9:
      return Conditional("float", depth);
    case 10:
      return Cat({random_.OneOf({"clamp(", "lerp("}), Float(depth), ", ", Number(0), ", ",
                  Number(0), ")"});
    case 11:
      return random_.Percent(50) ? Cat({"dot(", Vector(depth), ", ", Vector(0), ")"})
                                 : Cat({"length(", Vector(depth), ")"});
    default:
      return Generator(random_.OneOf({"sum", "min", "max"}), "float", depth);
  }
}

std::string ExpressionWriter::Number(int depth) {
  return vocabulary_.style.floats && random_.Percent(60) ? Float(depth) : Int(depth);
}

std::string ExpressionWriter::Vector(int depth) {
  if (depth-- == 0) {
    const auto read = random_.Percent(70) ? Read("vec3") : std::nullopt;
    return read ? read->text : Cat({"vec3(", IntConstant(), ", 0, ", FloatConstant(), ")"});
  }
  switch (random_.Between(0, 8)) {
    case 0:
      return Cat({"(", Vector(depth), random_.OneOf({" + ", " - "}), Vector(depth), ")"});
    case 1:
      return Cat({"(", Vector(depth), " * ", Number(depth), ")"});
    case 2:
      return Cat({"(", Number(depth), " * ", Vector(depth), ")"});
    case 3:
      return Cat({"(", Vector(depth), " / ", Hazard() ? Number(depth) : "3", ")"});
    case 4:
      return Cat({"(-", Vector(depth), ")"});
    case 5:
      return Cat({"vec3(", Number(depth), ", ", Number(0), ", ", Number(0), ")"});
    case 6:
      return Conditional("vec3", depth);
    case 7:
      return random_.Percent(50)
                 ? Cat({"normalize(", Vector(depth), ")"})
                 : Cat({"lerp(", Vector(depth), ", ", Vector(0), ", ", Number(0), ")"});
    default:
      return Generator("sum", "vec3", depth);
  }
}

}  // namespace htn::property
