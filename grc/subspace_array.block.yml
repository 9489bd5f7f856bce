id: subspace_array
label: Antenna Array
category: '[Subspace]'
flags: [show_id, python]

parameters:
- id: shape
  label: Shape
  dtype: enum
  default: ula
  options: [ula, uca, positions, file, unplaced]
  option_labels: [Line, Circle, Positions, CSV file, Unknown]
- id: elements
  label: Antennas
  dtype: int
  default: '5'
  hide: ${ 'none' if shape in ('ula', 'uca', 'unplaced') else 'all' }
- id: length
  label: ${ 'Radius' if shape == 'uca' else 'Spacing' }
  dtype: real
  default: '0.5'
  hide: ${ 'part' if shape in ('ula', 'uca') else 'all' }
- id: positions
  label: Positions (x, y, z)
  dtype: raw
  default: '[(0, 0, 0), (0, -0.5, 0), (0.5, 0, 0)]'
  hide: ${ 'none' if shape == 'positions' else 'all' }
- id: path
  label: File
  dtype: file_open
  default: ''
  hide: ${ 'none' if shape == 'file' else 'all' }
- id: unit
  # The canvas would show a length of 0.25 as "250m", so it stands in this label instead.
  label: ${ 'Radius %g, Unit' % length if shape == 'uca' else 'Spacing %g, Unit' % length if shape == 'ula' else 'Unit' }
  dtype: enum
  default: wavelengths
  options: [wavelengths, metres, centimetres]
  option_labels: [Wavelengths, Metres, Centimetres]
  option_attributes:
    scale: [1, 1, 0.01]
  hide: ${ 'all' if shape in ('file', 'unplaced') else 'none' }
- id: frequency
  label: Frequency (Hz)
  dtype: real
  default: '0'
  hide: ${ 'none' if frequency else 'part' }

value: >-
  ${ subspace.read_geometry(path, frequency or None) if shape == 'file'
  else subspace.Array.unplaced(elements) if shape == 'unplaced'
  else subspace.Array(numpy.multiply(positions, unit.scale), frequency or None, unit != 'wavelengths')
  if shape == 'positions'
  else getattr(subspace.Array, shape)(elements, length * unit.scale, frequency or None, unit != 'wavelengths') }

asserts:
- ${ 2 <= elements <= 256 }
- ${ length > 0 }
- ${ frequency >= 0 }

templates:
  imports: |-
    import numpy
    from gnuradio import subspace
  var_make: |-
    % if shape == 'positions':
    self.${id} = ${id} = subspace.Array(numpy.multiply(${positions}, ${unit.scale}), ${frequency} or None, ${unit != 'wavelengths'})
    % elif shape == 'file':
    self.${id} = ${id} = subspace.read_geometry(${path}, ${frequency} or None)
    % elif shape == 'unplaced':
    self.${id} = ${id} = subspace.Array.unplaced(${elements})
    % else:
    self.${id} = ${id} = subspace.Array.${shape}(${elements}, ${length} * ${unit.scale}, ${frequency} or None, ${unit != 'wavelengths'})
    % endif

documentation: |-
  The geometry of the antennas, entered once. Give this block the ID "array", which is what the other Subspace blocks look for.

  Axes: x ahead, y to the left, z up. Azimuth runs clockwise from x, seen from above.

  Line: antenna 0 is the leftmost when you look ahead.
  Circle: antenna 0 is ahead, and the others follow clockwise, as on a KrakenSDR.
  Positions: one (x, y) or (x, y, z) per antenna, in the order of the channels.
  CSV file: the same as rows, in metres unless the header says mm, cm or wavelengths.
  Unknown: counts and waveforms, but no bearings.

  Frequency: the carrier to assume until the stream names one in an rx_freq tag; 0 means none. Lengths in wavelengths hold at this frequency. Lengths in metres need it or the tag.

file_format: 1
