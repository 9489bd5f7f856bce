title: gr-subspace
version: 0.1.0
brief: Count, locate and separate the emitters that a coherent antenna array receives
tags:
  - direction finding
  - spectrum sensing
  - beamforming
  - antenna array
  - KrakenSDR
author:
  - The gr-subspace developers
copyright_owner:
  - The gr-subspace developers
license: GPL-3.0-or-later
gr_supported_version:
  - "3.10"
dependencies:
  - Eigen
  - libarchive
  - nlohmann-json
description: |-
  Blocks, a command and NumPy calls that tell whether anyone is transmitting, how many, and from
  where, and that hand back each one's waveform. They need no source count and no threshold.
