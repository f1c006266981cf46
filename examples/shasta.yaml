# Shasta Dam, California, from the California Data Exchange Center's daily record. The file states no units.
data:
  path: data/raw/shasta.csv
  columns: {inflow: inflow, rain: precip, outflow: outflow, evaporation: evap, storage: storage, level: elevation}
  units: {inflow: cfs, rain: in, outflow: cfs, evaporation: cfs, storage: TAF, level: ft}

reservoir:
  full_supply: 4552.1 TAF  # the highest top of conservation storage in the file
  max_release: 50000 cfs  # for illustration: take the real limit from the dam's manual
