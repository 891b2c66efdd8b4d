#pragma once

/* Fits the process into a limit on its address space (`ulimit -v`), as clusters set. Call it first
 * in main(). Returns how many threads there is room for, or 0 for one a core. */
int fit_address_space(void);
