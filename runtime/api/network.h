#pragma once

/* What the bindings of the networks share, among themselves and with encoders and models. */

#include "binding.h"
#include "gcn/gcn.h"

extern const object_type gcn_type;

/* Pushes nil for a null pointer. Returns 1. */
int push_gcn_copy(lua_State *L, const mn_gcn *gcn);

/* Pushes a list of copies of the layers. Returns 1. */
int push_layers(lua_State *L, const mn_network *network);

/* Reads the option "hidden" into at most `most` widths. Returns how many it lists, or `otherwise`.
 */
int option_hidden(lua_State *L, int index, int *widths, int most, int otherwise);
