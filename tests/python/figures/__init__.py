# SPDX-License-Identifier: GPL-3.0-or-later
"""The experiments behind the manual's accuracy figures. The tests run them too."""
