// SPDX-License-Identifier: GPL-3.0-or-later
#include "dispatch.h"
#include "vectors.h"
