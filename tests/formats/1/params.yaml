# Every key is described in docs/parameters.md. Try a change with: dvc exp run -S key=value

data:
  path: data/raw/fulda.csv
  columns: {inflow: Q, rain: Prec, temperature: tmean}  # other roles are found by their usual names
  units: {inflow: m3/s, rain: mm, temperature: degC}

features:
  lags: 7
  horizon: 7
  extras: [trend, rain, temperature, season]  # beside the lagged inflow, where the record has them
  transform: root  # or none
  target: change  # from today; or value

split:
  test: 0.3  # the last share of the days, or a first day such as 2015-10-01
  validation: 0.15  # the last share of the rest, or a first day
  scaling: standard  # or minmax

models: [ann, rnn, gru, lstm, bilstm]
epochs: [100, 300, 500]  # the short, medium and long budget; one number sets all three
learning_rate: 1.0e-4
rate_factor: {ann: 10, rnn: 1.5, gru: 3, lstm: 3, bilstm: 1}  # times learning_rate; 1 if not listed
decay: 1.0e-2  # rate at step n = learning_rate / (1 + decay * n)
weight_decay: 12.0  # each step shrinks the weights by rate * weight_decay
batch_size: 512
dropout: 0.1
units: [200, 150]
seed: 1

forecaster:
  networks: 2  # at most so many of the matrix's architectures join the blend
  final: false  # true: refit the delivered forecaster on every day, for operations

runoff:  # the small rainfall-runoff network
  inputs: [rain, rain_1, rain_2, inflow, inflow_1]  # _1 is the day before
  target: inflow  # or level
  hidden: 5
  activation: sigmoid
  learning_rate: 0.5
  epochs: 300

reservoir:  # for levels; see docs/forecasting.md
  curve: null  # a level-storage table in data/raw/; without one, it is fitted to the record
  spillway: null  # a table of level and flow
  full_supply: null  # a level or a volume, such as 1067 ft
  dead_storage: null
  max_release: null  # the outlets' capacity
