#include "encoder/text.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "encoder/notes.h"
#include "encoder/weights.h"

static const char TOPIC[] = "sentences";

int mn_text_encoder_open(mn_encoder_options options, mn_text_encoder **out, mn_error *error) {
    MN_OWNED(mn_text_encoder) self = NULL;
    MN_TRY(MN_NEW_ZEROED(self, 1, error));
    MN_TRY(mn_checkpoint_open(options, MN_READS_TEXT, &self->checkpoint, error));
    const mn_archive *archive = self->checkpoint->source.archive;
    if (mn_archive_has(archive, "logit_scale")) {
        MN_OWNED(mn_tensor) logarithm = NULL;
        MN_OWNED(mn_tensor) bias = NULL;
        MN_TRY(mn_weights_read(archive, 1, &logarithm, error, "logit_scale"));
        MN_TRY(mn_weights_read(archive, 1, &bias, error, "logit_bias"));
        self->logit_scale = expf(logarithm->data[0]);
        self->logit_bias = bias->data[0];
    }
    *out = MN_TAKE(self);
    return MN_OK;
}

void mn_text_encoder_free(mn_text_encoder *encoder) {
    if (encoder) {
        mn_checkpoint_free(encoder->checkpoint);
        free(encoder);
    }
}

/* One call's work. The sentences that the cache lacks are gathered, and cut into batches. */
typedef struct {
    mn_checkpoint *checkpoint;
    int width;
    float *vectors;
    mn_sentence *missing;
    long long *rows;   /* of `vectors`, for each of those */
    long long *starts; /* in `missing`, of each batch and of the end */
    long long batches;
    mn_tower_workspace *workspaces;
    int threads;
} job;

static void end_job(job *self) {
    for (int i = 0; self->workspaces && i < self->threads; i++) {
        mn_tower_workspace_clear(&self->workspaces[i]);
    }
    free(self->workspaces);
    free(self->missing);
    free(self->rows);
    free(self->starts);
}

static mn_digest key_of(const job *self, mn_sentence sentence) {
    const char *recipe = self->checkpoint->recipe;
    const long long span[] = {sentence.first, sentence.end};
    const mn_digest parts[] = {
        mn_digest_of_string(recipe),
        mn_digest_of_bytes(sentence.tokens, sentence.count * (long long)sizeof *sentence.tokens),
        mn_digest_of_bytes(span, sizeof span),
    };
    return mn_digest_of_bytes(parts, sizeof parts);
}

static bool is_finite(const float *vector, int width) {
    bool finite = true;
    for (int i = 0; i < width; i++) {
        finite = finite && isfinite(vector[i]);
    }
    return finite;
}

static int recall(job *self, const mn_sentence *sentences, long long count, mn_error *error) {
    const int longest = self->checkpoint->source.outline.shape.tokens;
    long long missing = 0;
    long long room = 0; /* for tokens, in the last batch */
    for (long long i = 0; i < count; i++) {
        const mn_sentence each = sentences[i];
        if (each.count > longest || each.first < 0 || each.end <= each.first ||
            each.end > each.count) {
            return MN_FAIL(error, MN_INVALID,
                           "a sentence needs 1 to %d tokens, and a span that lies among them",
                           longest);
        }
        float *vector = self->vectors + i * self->width;
        if (mn_note_recall(TOPIC, key_of(self, each), vector, self->width * sizeof *vector) &&
            is_finite(vector, self->width)) {
            continue;
        }
        if (each.count > room) {
            self->starts[self->batches++] = missing;
            room = MN_BATCH_TOKENS;
        }
        room -= each.count;
        self->missing[missing] = each;
        self->rows[missing++] = i;
    }
    self->starts[self->batches] = missing;
    return MN_OK;
}

static int embed_batch(void *context, int worker, long long batch, mn_error *error) {
    const job *self = context;
    const long long first = self->starts[batch];
    const int count = (int)(self->starts[batch + 1] - first);
    MN_SCOPED float *vectors = NULL;
    MN_TRY(MN_NEW(vectors, count * self->width, error));
    MN_TRY(mn_text_tower_run(self->checkpoint->network, &self->workspaces[worker],
                             self->missing + first, count, vectors, error));
    if (!is_finite(vectors, count * self->width)) {
        return MN_FAIL(error, MN_DAMAGED, "the encoder %s gave vectors that are not finite",
                       self->checkpoint->name);
    }
    const size_t size = self->width * sizeof *vectors;
    for (int i = 0; i < count; i++) {
        const float *vector = vectors + i * self->width;
        memcpy(self->vectors + self->rows[first + i] * self->width, vector, size);
        mn_note_remember(TOPIC, key_of(self, self->missing[first + i]), vector, size);
    }
    return MN_OK;
}

int mn_text_encoder_embed(const mn_text_encoder *encoder, const mn_sentence *sentences,
                          long long count, const mn_task *task, mn_tensor **out, mn_error *error) {
    const int width = encoder->checkpoint->source.outline.shape.width;
    MN_OWNED(mn_tensor) vectors = NULL;
    MN_TRY(mn_tensor_new_matrix(count, width, &vectors, error));
    const mn_task settled = mn_task_settle(task);
    __attribute__((cleanup(end_job)))
    job self = {encoder->checkpoint, width, vectors->data, .threads = settled.threads};
    MN_TRY(MN_NEW(self.missing, count, error));
    MN_TRY(MN_NEW(self.rows, count, error));
    MN_TRY(MN_NEW(self.starts, count + 1, error));
    MN_TRY(recall(&self, sentences, count, error));
    if (self.batches > 0) {
        MN_TRY(mn_checkpoint_load(self.checkpoint, error));
        MN_TRY(MN_NEW_ZEROED(self.workspaces, self.threads, error));
        MN_TRY(mn_parallel(self.batches, embed_batch, &self, &settled, error));
    }
    *out = MN_TAKE(vectors);
    return MN_OK;
}
