#include "host/sentencepiece_shim.h"

#include <sentencepiece_processor.h>

#include <algorithm>

using Model = sentencepiece::SentencePieceProcessor;

void *sentencepiece_load(const char *path) try {
    auto model = std::make_unique<Model>();
    return model->Load(path).ok() ? model.release() : nullptr;
} catch (const std::exception &) {
    return nullptr;
}

void sentencepiece_free(void *model) {
    delete static_cast<Model *>(model);
}

long long sentencepiece_encode(const void *model, const char *text, int *tokens,
                               long long room) try {
    std::vector<int> found;
    if (!static_cast<const Model *>(model)->Encode(text, &found).ok()) {
        return -1;
    }
    const auto count = static_cast<long long>(found.size());
    std::copy_n(found.begin(), std::min(count, room), tokens);
    return count;
} catch (const std::exception &) {
    return -1;
}

int sentencepiece_token(const void *model, const char *piece) {
    return static_cast<const Model *>(model)->PieceToId(piece);
}
