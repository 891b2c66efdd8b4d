#pragma once

#include <meniscus/archive.h>

#include "base/memory.h"

MN_DEFINE_OWNED(mn_archive)
