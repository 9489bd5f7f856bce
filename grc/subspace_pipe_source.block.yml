id: subspace_pipe_source
label: Pipe Source
category: '[Subspace]'
flags: [python, throttle]

parameters:
- id: path
  label: Pipe (- = standard input)
  dtype: string
  default: '-'
- id: format
  label: Format
  dtype: enum
  default: cf32
  options: [cf32, ci16, ci8, cu8]
- id: channels
  label: Channels
  dtype: int
  default: '5'

outputs:
- label: ant
  domain: stream
  dtype: complex
  multiplicity: ${ channels }

asserts:
- ${ 1 <= channels <= 256 }

templates:
  imports: from gnuradio import subspace
  make: subspace.pipe_source(${path}, '${format}', ${channels})

documentation: |-
  Reads raw samples from standard input or a named pipe, until it closes. The channels are interleaved: the first sample of each, then the second of each, and so on.

file_format: 1
