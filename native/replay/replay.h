#pragma once

#include <meniscus/replay.h>

#include "base/memory.h"

MN_DEFINE_OWNED(mn_replay)
