# The backtrack workload with a test that the compiler cannot hoist, so that all 4,096 combinations
# are tried.
domain: blind
import: [backtrack.htn.yaml]
override: [open_safe]
state:
  offset: int
actions:
  open_safe:
    when: code + offset == 4095
