#pragma once

/* SentencePiece has only a C++ interface. No exception leaves these. */

#ifdef __cplusplus
extern "C" {
#endif

/* Null if the file is not a model, or memory ran out. */
void *sentencepiece_load(const char *path);
void sentencepiece_free(void *model);

/* Writes at most `room` tokens. Returns how many there are, or -1. */
long long sentencepiece_encode(const void *model, const char *text, int *tokens, long long room);

/* The token of a piece, or the one for anything unknown. */
int sentencepiece_token(const void *model, const char *piece);

#ifdef __cplusplus
}
#endif
