/* Linked into the program, this makes it compute as the mn_processor in PRETENDED_PROCESSOR. */
#include "plain_product.h"

__attribute__((constructor)) static void start_pretending(void) {
    const char *processor = getenv("PRETENDED_PROCESSOR");
    if (processor) {
        pretended = (pretence){.active = true, .processor = strtol(processor, NULL, 10)};
    }
}
