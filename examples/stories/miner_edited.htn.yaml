# A later version of `miner`, in which `labour` has other steps.
domain: miner
import: [miner.htn.yaml]
override: [labour]
tasks:
  labour:
    - {method: by_hand, do: "whistle, dig"}
