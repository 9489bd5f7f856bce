id: subspace_station
label: Station
category: '[Subspace]'
flags: [show_id, python]

parameters:
- id: call
  label: Name
  dtype: string
  default: NOCALL
- id: source
  label: Position
  dtype: enum
  default: fixed
  options: [fixed, gps]
  option_labels: [Fixed, From GPS]
- id: latitude
  label: Latitude (degrees)
  dtype: raw
  default: None
  hide: ${ 'none' if source == 'fixed' else 'all' }
- id: longitude
  label: Longitude (degrees)
  dtype: raw
  default: None
  hide: ${ 'none' if source == 'fixed' else 'all' }
- id: gps
  label: gpsd or Track File
  dtype: string
  default: gpsd://localhost
  hide: ${ 'none' if source == 'gps' else 'all' }
- id: heading
  label: Heading (degrees)
  dtype: raw
  default: None

value: ${ subspace.Station(call) }

asserts:
- ${ latitude is None or -90 <= latitude <= 90 }
- ${ longitude is None or -180 <= longitude <= 180 }
- ${ heading is None or -360 <= heading <= 360 }
- ${ source == 'gps' or (latitude is None) == (longitude is None) == (heading is None) }

templates:
  imports: from gnuradio import subspace
  var_make: |-
    % if source == 'gps':
    self.${id} = ${id} = subspace.Station(${call}, heading=${heading}, gps=${gps} or None)
    % else:
    self.${id} = ${id} = subspace.Station(${call}, ${latitude}, ${longitude}, ${heading})
    % endif

documentation: |-
  Where the receiver is, entered once. Give its ID to Subspace Display, Result Sink and Feed Server, and they give true bearings.

  Heading: where the array's x axis (antenna 0 of a circle) points, clockwise from true north. With a GPS, leave it at None to take the course while the station moves.
  gpsd or Track File: gpsd://HOST[:PORT], or an NMEA or GPX file that is matched to the stream by time.

file_format: 1
