id: subspace_cono_sbl
label: CoNo-SBL
category: '[Subspace]'
flags: [python]

parameters:
- id: array
  label: Array
  dtype: raw
  default: array
- id: sector
  label: Azimuths (degrees)
  dtype: raw
  default: (-180, 180)
  hide: ${ 'part' if sector == (-180, 180) else 'none' }
- id: elevation
  label: Elevations (degrees)
  dtype: raw
  default: (0, 0)
  hide: ${ 'part' if elevation == (0, 0) else 'none' }
- id: calibrated
  label: Phases Are Right
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: [I vouch for them, Let the data show]
  hide: part
- id: live
  label: Live Radio
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
- id: waveforms
  label: Beamform Outputs
  dtype: int
  default: '1'
  hide: part

inputs:
- label: model
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('noise_model', len(array)) }

outputs:
- label: items
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('recovery_result', len(array)) }
- id: results
  domain: message
  optional: true

asserts:
- ${ len(sector) == 2 and 0 < sector[1] - sector[0] <= 360 }
- ${ len(elevation) == 2 and -90 <= elevation[0] <= elevation[1] <= 90 }
- ${ 0 <= waveforms <= 256 }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.cono_sbl(${array}, ${sector}, ${elevation}, ${live}, ${waveforms}, ${calibrated})
  callbacks:
  - set_sector(${sector})
  - set_elevation(${elevation})

documentation: |-
  Finds the direction, paths and beamforming weights of each emitter in a Noise Subspace's model.

  items: a result for each window, for Beamform, Subspace Display or Result Sink.
  results: the same as dictionaries.

  Azimuths, Elevations: the ranges to search, as (from, to). They can be changed while running.
  Phases Are Right: trusts bearings unless the data speak against them, as two channels need.
  Live Radio: skip windows, and count them, rather than hold up the radio. Leave it off for files.
  Beamform Outputs: how many ports the sources share.

file_format: 1
