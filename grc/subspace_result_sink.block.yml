id: subspace_result_sink
label: Result Sink
category: '[Subspace]'
flags: [python]

parameters:
- id: kind
  label: Input From
  dtype: enum
  default: recovery_result
  options: [recovery_result, decision, transmission]
  option_labels: [Recovery, Sensing, Survey]
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: path
  label: File (- = console)
  dtype: file_save
  default: '-'
- id: format
  label: Format
  dtype: enum
  default: jsonl
  options: [jsonl, csv, kraken, sigmf]
  option_labels: [JSON Lines, CSV, KrakenSDR app CSV, SigMF annotations]
- id: overwrite
  label: Overwrite
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: ${ 'part' if path == '-' else 'none' }
- id: place
  label: Station Block
  dtype: raw
  default: None
  hide: ${ 'none' if place else 'part' }
- id: station
  label: Station
  dtype: string
  default: NOCALL
  hide: ${ 'none' if format == 'kraken' and not place else 'all' }
- id: array_type
  label: Array Type
  dtype: enum
  default: UCA
  options: [UCA, ULA, Custom]
  option_labels: [Circle, Line, Other]
  hide: ${ 'none' if format == 'kraken' else 'all' }
- id: latitude
  label: Latitude (degrees)
  dtype: real
  default: '0'
  hide: ${ 'none' if format == 'kraken' and not place else 'all' }
- id: longitude
  label: Longitude (degrees)
  dtype: real
  default: '0'
  hide: ${ 'none' if format == 'kraken' and not place else 'all' }
- id: heading
  label: Heading (degrees)
  dtype: real
  default: '0'
  hide: ${ 'none' if format == 'kraken' and not place else 'all' }

inputs:
- label: items
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size(str(kind), channels) }

asserts:
- ${ 2 <= channels <= 256 }
- ${ len(path) > 0 }
- ${ format != 'kraken' or kind != 'decision' }
- ${ -90 <= latitude <= 90 }
- ${ -180 <= longitude <= 180 }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.result_sink(${channels}, '${kind}', ${path}, '${format}', ${overwrite})
    % if str(place) == 'None':
    self.${id}.set_station(${station}, '${array_type}', ${latitude}, ${longitude}, ${heading})
    % else:
    self.${id}.set_station(${place}, '${array_type}')
    % endif
  callbacks:
  - |-
    % if str(place) == 'None':
    set_station(${station}, '${array_type}', ${latitude}, ${longitude}, ${heading})
    % else:
    set_station(${place}, '${array_type}')
    % endif

documentation: |-
  Writes the items of Recovery or of Sensing as they arrive. If the connection is red, check that Input From and Channels match that block.

  Station Block: the ID of a Station, for positions and true bearings in every format.

  An error, such as a full disk, ends the flowgraph and leaves whole lines.

file_format: 1
