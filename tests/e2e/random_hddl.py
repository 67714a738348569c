"""Random HDDL without recursion, and what it means, worked out by brute force."""
import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass, field

Formula = tuple  # Nested as it is written.
Sort = tuple[str, ...]  # The types of an `either`.
Parameters = dict[str, Sort]
State = frozenset[tuple[str, ...]]
Binding = dict[str, str]


@dataclass
class Schema:
    """An action, a method or the initial network."""
    name: str
    parameters: Parameters
    condition: Formula = ("and",)
    effect: Formula = ("and",)
    cost: int = 0
    task: Formula = ()
    subtasks: list[Formula] = field(default_factory=list)


class Instance:
    def __init__(self, seed: int) -> None:
        self.random = pick = random.Random(seed)
        self.variables = (f"?v{number}" for number in itertools.count())
        self.parents: dict[str, list[str]] = {"object": []}
        for name in ("t0", "t1", "t2", "t3"):
            self.parents[name] = pick.choices(list(self.parents), k=pick.choice((1, 1, 2)))
        self.constants = {f"c{i}": pick.choice(list(self.parents)) for i in range(2)}
        self.objects = self.constants | {f"o{i}": f"t{i}" for i in range(pick.randint(3, 4))}
        self.predicates = {f"p{i}": self.new_parameters(arity)
                           for i, arity in enumerate((0, 1, 1, 2))}
        self.callees: dict[str, Parameters] = {}
        self.actions = {f"a{i}": self.new_action(f"a{i}") for i in range(3)}
        self.methods: list[Schema] = []
        for name in ("k0", "k1"):
            parameters = self.new_parameters(pick.randint(0, 2))
            self.methods += [self.new_method(f"{name}-m{i}", name, len(parameters))
                             for i in range(3)]
            self.callees[name] = parameters
        for _ in range(1 if seed % 4 == 0 else 8):  # Few problems have a plan with any step.
            self.new_problem()
            if self.least_cost():
                break

    # Making it up.

    def new_problem(self) -> None:
        pick = self.random
        self.root = Schema("root", self.new_parameters(pick.randint(0, 2)))
        terms = [*self.objects, *list(self.root.parameters) * 3]
        self.root.subtasks = [self.new_call(name, terms) for name in ("k1", "k0")]
        self.root.condition = self.new_condition(terms, 0) if pick.random() < 0.2 else ("and",)
        self.goal = self.new_condition(list(self.objects), 2) if pick.random() < 0.5 else ("and",)
        self.start = self.new_state()

    def new_parameters(self, count: int) -> Parameters:
        types = [*self.parents, *["object", "object", "t0"] * 3]
        return {next(self.variables): tuple(self.random.choices(
            types, k=self.random.choice((1, 1, 1, 2)))) for _ in range(count)}

    def new_state(self) -> State:
        return frozenset((name, *binding.values()) for name, keys in self.predicates.items()
                         for binding in self.bindings(keys, {}) if self.random.random() < 0.5)

    def new_atom(self, terms: list[str]) -> Formula:
        name = self.random.choice(list(self.predicates))
        return (name, *self.random.choices(terms, k=len(self.predicates[name])))

    def new_call(self, name: str, terms: list[str]) -> Formula:
        return (name, *self.random.choices(terms, k=len(self.callees[name])))

    def new_condition(self, terms: list[str], depth: int) -> Formula:
        head = self.random.choice(("atom", "atom", "=", "sortof") if depth == 0 else
                                  ("atom", "not", "and", "or", "or", "imply", "exists", "forall"))
        if head == "atom":
            return self.new_atom(terms)
        if head == "=":
            return ("not", (head, *self.random.choices(terms, k=2)))
        if head == "sortof":
            return (head, self.random.choice(terms), "-", self.random.choice(list(self.parents)))
        if head in ("exists", "forall"):
            inner = self.new_parameters(self.random.randint(1, 2))
            return (head, inner, self.new_condition([*terms, *list(inner) * 3], depth - 1))
        count = 1 if head == "not" else 2
        return (head, *(self.new_condition(terms, depth - 1) for _ in range(count)))

    def new_effect(self, terms: list[str], depth: int) -> Formula:
        head = self.random.choice(("add", "not", "when", "forall", "and")[:5 if depth else 2])
        if head in ("add", "not"):
            return self.new_atom(terms) if head == "add" else (head, self.new_atom(terms))
        if head == "forall":
            inner = self.new_parameters(1)
            return (head, inner, self.new_effect([*terms, *list(inner) * 3], depth - 1))
        first = self.new_condition(terms, 1) if head == "when" else self.new_effect(terms, 0)
        return (head, first, self.new_effect(terms, depth - 1))

    def new_action(self, name: str) -> Schema:
        parameters = self.callees[name] = self.new_parameters(self.random.randint(0, 2))
        terms = [*self.constants, *list(parameters) * 3]
        effect = ("and", *(self.new_effect(terms, 3) for _ in range(3)))
        condition = ("or", self.new_condition(terms, 2), self.new_condition(terms, 1))
        return Schema(name, parameters, condition, effect, self.random.randint(1, 5))

    def new_method(self, name: str, task: str, arity: int) -> Schema:
        parameters = self.new_parameters(self.random.randint(1, 3))
        terms = [*self.constants, *list(parameters) * 4]
        callees = self.random.choices(list(self.callees), k=self.random.choice((0, 1, 1, 2, 2)))
        return Schema(name, parameters, self.new_condition(terms, 2),
                      task=(task, *self.random.choices(terms, k=arity)),
                      subtasks=[self.new_call(callee, terms) for callee in callees])

    # Writing it down.

    def spell(self, part: object) -> str:
        if isinstance(part, dict):
            return self.spell(tuple(
                word for name, sort in part.items()
                for word in (name, "-", sort[0] if len(sort) == 1 else ("either", *sort))))
        if isinstance(part, tuple):
            return f"({' '.join(map(self.spell, part))})"
        return str(part).upper() if self.random.random() < 0.2 else str(part)

    def network(self, schema: Schema) -> Formula:
        labelled = [(f"s{i}", call) for i, call in enumerate(schema.subtasks)]
        edges = (("<", first[0], second[0]) for first, second in itertools.pairwise(labelled))
        if self.random.random() < 0.5:
            return (":ordered-subtasks", ("and", *schema.subtasks))
        return (":subtasks", ("and", *reversed(labelled)), ":ordering", ("and", *edges))

    def domain(self) -> str:
        sections = [
            (":types", *(word for name, parents in self.parents.items() for parent in parents
                         for word in (name, "-", parent))),
            (":constants", *(f"{name} - {kind}" for name, kind in self.constants.items())),
            (":predicates", *((name, self.spell(keys)[1:-1])
                              for name, keys in self.predicates.items())),
            *((":task", name, ":parameters", parameters)
              for name, parameters in self.callees.items() if name not in self.actions),
            *((":method", method.name, ":parameters", method.parameters, ":task", method.task,
               ":precondition", method.condition, *self.network(method))
              for method in self.methods),
            *((":action", name, ":parameters", action.parameters, ":precondition", action.condition,
               ":effect", ("and", action.effect, ("increase", ("total-cost",), action.cost)))
              for name, action in self.actions.items())]
        return "\n".join(["(define (domain random)", *map(self.spell, sections), ")"])

    def problem(self) -> str:
        sections = [
            (":objects", *(f"{name} - {kind}" for name, kind in self.objects.items())),
            (":htn", ":parameters", self.root.parameters, *self.network(self.root), ":constraints",
             self.root.condition),
            (":init", *sorted(self.start)), (":goal", self.goal)]
        return "\n".join(["(define (problem random)", *map(self.spell, sections), ")"])

    # What it means.

    def is_of(self, name: str, sort: Sort) -> bool:
        kinds = [self.objects[name]]
        for kind in kinds:
            kinds += self.parents[kind]
        return any(kind in sort for kind in kinds)

    def bindings(self, parameters: Parameters, bound: Binding) -> Iterator[Binding]:
        choices = ([name for name in self.objects if self.is_of(name, sort)]
                   for sort in parameters.values())
        return (bound | dict(zip(parameters, values)) for values in itertools.product(*choices))

    def holds(self, formula: Formula, bound: Binding, state: State) -> bool:
        head, *rest = formula
        if head in ("exists", "forall"):
            return (any if head == "exists" else all)(
                self.holds(rest[1], inner, state) for inner in self.bindings(rest[0], bound))
        if head in ("and", "or", "not", "imply"):
            values = [self.holds(part, bound, state) for part in rest]
            if head in ("and", "or"):
                return (all if head == "and" else any)(values)
            return not values[0] or any(values[1:])
        atom = ground(formula, bound)
        if head == "sortof":
            return self.is_of(atom[1], (atom[3],))
        return atom[1] == atom[2] if head == "=" else atom in state

    def changes(self, effect: Formula, bound: Binding, state: State) -> list[tuple[bool, Formula]]:
        head, *rest = effect
        if head == "and":
            return [change for part in rest for change in self.changes(part, bound, state)]
        if head == "forall":
            return [change for inner in self.bindings(rest[0], bound)
                    for change in self.changes(rest[1], inner, state)]
        if head == "when":
            return self.changes(rest[1], bound, state) if self.holds(rest[0], bound, state) else []
        return [(head != "not", ground(rest[0] if head == "not" else effect, bound))]

    def perform(self, call: Formula, state: State) -> State | None:
        action = self.actions[call[0]]
        bound = dict(zip(action.parameters, call[1:]))
        if not self.holds(action.condition, bound, state):
            return None
        changes = self.changes(action.effect, bound, state)
        return state - {atom for _, atom in changes} | {atom for adds, atom in changes if adds}

    def is_typed(self, call: Formula) -> bool:
        return all(map(self.is_of, call[1:], self.callees[call[0]].values()))

    def expansions(self, schema: Schema, call: Formula, state: State) -> set[tuple[Formula, ...]]:
        """The lists of subtasks that a method gives for a call, or the root for ()."""
        return {tuple(ground(subtask, bound) for subtask in schema.subtasks)
                for bound in self.bindings(schema.parameters, {})
                if ground(schema.task, bound) == call
                and self.holds(schema.condition, bound, state)}

    def least_cost(self) -> int | None:
        known: dict[tuple[tuple[Formula, ...], State], float] = {}

        def cost(calls: tuple[Formula, ...], state: State) -> float:
            if (calls, state) not in known:
                known[calls, state] = min(ways(calls, state), default=float("inf"))
            return known[calls, state]

        def ways(calls: tuple[Formula, ...], state: State) -> list[float]:
            if not calls:
                return [0] if self.holds(self.goal, {}, state) else []
            if not self.is_typed(calls[0]):
                return []
            if action := self.actions.get(calls[0][0]):
                after = self.perform(calls[0], state)
                return [] if after is None else [action.cost + cost(calls[1:], after)]
            return [cost(subtasks + calls[1:], state) for method in self.methods
                    if method.task[0] == calls[0][0]
                    for subtasks in self.expansions(method, calls[0], state)]

        costs = [cost(calls, self.start) for calls in self.expansions(self.root, (), self.start)]
        return min((int(each) for each in costs if each != float("inf")), default=None)

    def accepts(self, plan: str) -> bool:
        """For a plan whose lines form a tree."""
        calls, methods = {"root": ()}, {}
        for line in plan.lower().splitlines()[1:-1]:
            call, _, method = line.replace("root", "root -> root").partition("->")
            calls[call.split()[0]] = tuple(call.split()[1:])
            methods[call.split()[0]] = method.split()
        schemas = {schema.name: schema for schema in [self.root, *self.methods]}
        state, pending = self.start, ["root"]
        while pending:
            node = pending.pop()
            if node != "root" and not self.is_typed(calls[node]):
                return False
            if methods[node]:
                name, *children = methods[node]
                if tuple(map(calls.get, children)) not in self.expansions(
                        schemas[name], calls[node], state):
                    return False
                pending += reversed(children)
            elif (state := self.perform(calls[node], state)) is None:
                return False
        return self.holds(self.goal, {}, state)


def ground(formula: Formula, bound: Binding) -> Formula:
    return tuple(bound.get(term, term) for term in formula)
