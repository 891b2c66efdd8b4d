#pragma once

typedef struct mn_error mn_error;

/* Where Meniscus keeps a user's files. XDG's folders are ~/.cache and ~/.local/share unless set. */
typedef enum {
    MN_FOLDER_CACHE, /* safe to delete: $MENISCUS_CACHE, else $XDG_CACHE_HOME/meniscus */
    MN_FOLDER_DATA,  /* $XDG_DATA_HOME/meniscus */
    MN_FOLDER_MODELS /* pretrained weights: $MENISCUS_MODELS, else "models" in the data folder */
} mn_folder;

/* Writes the folder's path, in at most `size` bytes. The folder may not exist yet. */
int mn_folder_path(int kind, char *path, long long size, mn_error *error);
