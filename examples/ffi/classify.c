/* Classifies images with an exported model.
 *
 *     cc classify.c $(pkg-config --cflags --libs meniscus) -o classify
 *     ./classify model.safetensors frame.png ...
 */
#include <meniscus/error.h>
#include <meniscus/image.h>
#include <meniscus/model.h>
#include <stdio.h>

static int classify(mn_model *model, const char *path, mn_error *error) {
    mn_image *image = NULL;
    mn_answer answer;
    int status = mn_image_read(path, 0, &image, error);
    if (status == MN_OK) {
        status = mn_model_classify(model, image, &answer, error);
    }
    if (status == MN_OK) {
        printf("%s\t%s\t%.4g\t%.4g\n", path, answer.label, answer.confidence, answer.novelty);
    }
    mn_image_free(image);
    return status;
}

int main(int count, char **words) {
    if (count < 3) {
        fputs("usage: classify MODEL IMAGE...\n", stderr);
        return 2;
    }
    mn_error error;
    mn_model *model = NULL;
    int status = mn_model_load(words[1], &model, &error);
    for (int i = 2; i < count && status == MN_OK; i++) {
        status = classify(model, words[i], &error);
    }
    mn_model_free(model);
    if (status != MN_OK) {
        fprintf(stderr, "classify: %s\n", error.message);
        return 1;
    }
    return 0;
}
