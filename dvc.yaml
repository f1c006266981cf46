# DVC does not follow imports, so each stage lists its source files; tests/test_layout.py checks the lists.
stages:
  plan:
    cmd: python -m stages.plan
    deps:
      - params.yaml
      - stages/plan.py
    outs:
      - data/plan
      # An uncached output keeps the stage out of the run cache, so it always clears dropped models away.
      - metrics/epochs.json: {cache: false}

  ingest:
    cmd: python -m stages.ingest
    params: [data]
    deps:
      - ${data.path}
      - data/raw
      - data/plan/checked
      - stages/ingest.py
    outs: [data/record]

  features:
    cmd: python -m stages.features
    params: [features]
    deps:
      - data/record
      - stages/features.py
    outs: [data/features]

  split:
    cmd: python -m stages.split
    params: [features, split]
    deps:
      - data/record
      - data/features
      - stages/split.py
    outs: [data/split]

  train:
    matrix:
      model: ${models}
      budget:
        # The first budget starts from a file that holds the architecture's rate_factor.
        - {name: short, after: data/plan/start}
        - {name: medium, after: models/networks/short}
        - {name: long, after: models/networks/medium}
    cmd: python -m stages.train ${item.model} ${item.budget.name}
    params: [learning_rate, decay, weight_decay, batch_size, dropout, units, seed]
    deps:
      - data/split/examples.npz
      - data/plan/${item.budget.name}.txt
      - ${item.budget.after}/${item.model}.npz
      - stages/train.py
      - inflowcast/errors.py
      - inflowcast/params.py
      - inflowcast/networks/architectures.py
      - inflowcast/networks/checkpoint.py
      - inflowcast/networks/layers.py
      - inflowcast/networks/matrix.py
      - inflowcast/networks/runtime.py
      - inflowcast/networks/settings.py
      - inflowcast/networks/trainer.py
      - inflowcast/networks/training.py
      - stages/__init__.py
    outs:
      - models/networks/${item.budget.name}/${item.model}.npz
      - models/times/${item.budget.name}/${item.model}.json
