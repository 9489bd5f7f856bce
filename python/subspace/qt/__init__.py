# SPDX-License-Identifier: GPL-3.0-or-later
"""The live display. Importing its modules loads Qt."""
