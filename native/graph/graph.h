#pragma once

#include <meniscus/graph.h>

#include "base/memory.h"

MN_DEFINE_OWNED(mn_graph)
