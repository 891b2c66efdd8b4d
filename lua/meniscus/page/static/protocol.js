/**
 * What the page and its server say to each other. This file holds types only.
 *
 * The printed address is http://127.0.0.1:PORT/TOKEN/, and every route lies under it. So the page uses relative
 * addresses ("api/state", "image/ID", "page.css") and never handles the token. There are no cookies, and no Referer
 * goes to any other server. The address itself serves index.html, and NAME serves that file of this folder (html, css,
 * js or svg). The content security policy allows scripts, styles, images and requests from the server itself, and blob:
 * and data: images. It forbids inline scripts, <style> and style attributes; `element.style.x = …` works.
 *
 * A POST has a JSON object of at most 1 MB as its body, with Content-Type: application/json. Replies are JSON. A field
 * marked optional is left out, never null. A failure is a {@link Failure} with one of these statuses:
 *
 *   400  the request cannot be carried out; show the message and do not retry
 *   403  wrong token, Host or Origin; a server that was started again has a new token
 *   404  no such route or image
 *   413  the body is too large
 *   500  a fault in the server; show the message
 *   503  the project cannot be written or read now, as on a full disk; nothing was saved, so keep it and retry
 *
 * An ID is that of an image in the pool, or in the folder that the latest audit is of. No request holds a path.
 * Images load over the same six connections as answers, so keep at most four loading at a time.
 *
 *   GET  api/state                              State       poll about twice a second
 *   GET  api/queue                              Queue
 *   POST api/answer         AnswerRequest       Saved
 *   POST api/undo           UndoRequest         Undone
 *   POST api/class/add      {name}              State       adding one that exists changes nothing
 *   POST api/class/rename   {from, to}          State       400 if `to` is another class's name
 *   POST api/class/merge    {from, into}        State       merging into a class also removes an unused one
 *   POST api/region         RegionRequest       State       encoding starts again; labels are kept
 *   GET  api/item/ID                            Facts
 *   GET  api/neighbours/ID                      Neighbours
 *   GET  image/ID?PictureQuery                  a PNG
 *   GET  api/grid?class=NAME                    Computed<Grid>
 *   GET  api/map                                Computed<PoolMap>
 *   GET  api/review                             Computed<Review>
 *   GET  api/unfamiliar                         Computed<Unfamiliar>
 *   GET  api/evidence/ID                        Computed<Evidence>
 *   GET  api/audit                              Audit
 *   POST api/audit/start    AuditRequest        Audit       the worker draws it; poll while `drawing`
 *   POST api/audit/answer   AnswerRequest       Saved       undone by api/undo like any other
 *   POST api/download       {kind}              Errand      the worker writes the "model", "record" or "labels" anew
 *   GET  api/download?kind=KIND                 Errand      poll while `busy`
 *   GET  download?kind=KIND                     the file that it last wrote
 */

/** @typedef {{error: string}} Failure A sentence for the user. */

/**
 * @typedef {object} Item An image. Names and classes are the user's text, and may hold anything.
 * @property {string} id hexadecimal, from its content
 * @property {string} name its path in the pool
 * @property {string} [predicted] its likeliest class, once there is a classifier
 * @property {number} [confidence] of that class, from 0 to 1
 * @property {boolean} [unfamiliar] whether the model flags it, as `meniscus predict` would
 * @property {string} [label] its present answer: a class, "can't tell" or "bad image"
 */

/**
 * @typedef {object} Class
 * @property {string} name
 * @property {number} labels how many images have it
 * @property {Item[]} examples the latest six of them
 * @property {string} [description] from the project's ontology
 */

/**
 * @typedef {object} State
 * @property {string} pool its path
 * @property {string} arguments what names the pool and its project in a command, quoted for a shell
 * @property {string} project the same for every server of this project: a key for what the page keeps unsaved
 * @property {number} revision rises with each answer and each change of class, from any tab or process
 * @property {number} ranked the revision that the queue reflects; -1 before the first ranking
 * @property {number} ranked_images how many of the images it reflects, as does all else that the worker computes
 * @property {number} images
 * @property {number} encoded how many of them the worker has been through
 * @property {number} labelled
 * @property {number} cant_tell
 * @property {number} bad_images
 * @property {Class[]} classes in the order in which they were made, which is that of their keys; a rename keeps a place
 * @property {{from: string, to: string}[]} renamed each name that was given up, in order, and its class's present one
 * @property {number[]} [region] the view's left, top, width and height, in pixels of the file
 * @property {string} view changes when the view does; add it to an image's query as `v`, since images are cached
 * @property {string} [trouble] why the worker stopped; it is being started again, and answers are still saved
 * @property {Outlook} [outlook]
 * @property {AuditSummary} [audit] the latest one
 */

/**
 * @typedef {object} Outlook When to stop.
 * @property {boolean} enough whether more labels are unlikely to help
 * @property {string} advice in plain words
 * @property {string[]} weak the weakest first: at most three, and at most half of the classes
 * @property {string[]} why for each of them, a phrase such as "has only 2 labels"
 */

/**
 * @typedef {object} Queue The best images to label next. It is never empty while some image has no answer: before the
 * first ranking, or if the worker falls behind, it is filled with random ones.
 * @property {Item[]} items up to 24, the best first, none of which had an answer when the reply was made
 */

/**
 * @typedef {object} AnswerRequest All of the answers are saved, or none. A reply means that they are on disk.
 * @property {string} action the page's own name for this request, such as crypto.randomUUID(): 1 to 64 letters, digits
 *   and hyphens. Sending an action again changes nothing, even to a server that was started again.
 * @property {{id: string, label: string}[]} answers at most 1,000. A label is a class (a new name makes one, and a
 *   former name means the class that it became), "can't tell", "bad image", or "no label" to withdraw one.
 * @property {boolean} [new_class] whether the first label is meant as a new class even if it is a former name
 */

/** @typedef {{revision: number}} Saved */

/** @typedef {{busy: boolean, reason?: string}} Errand `reason` is what it waits for, or else why it failed. */

/**
 * @typedef {object} UndoRequest Gives each image of an action the answer that it had before, unless it has been
 * answered again since. A tab keeps the list of its own actions, and undoes them from the last. Sending it again
 * changes nothing.
 * @property {string} action
 */

/** @typedef {{revision: number, items: Item[]}} Undone `items` are those that were restored, to show again. */

/** @typedef {{region: number[] | false}} RegionRequest Left, top, width and height in whole pixels; false for all. */

/**
 * @typedef {object} PictureQuery An image is upright, 8-bit, and never enlarged.
 * @property {number} [size] the longest side, from 16 to 8192; 2048 unless given. Use 256 or less for thumbnails.
 * @property {"file" | "model"} [as] the whole file, unless "model" asks for what the view lets the model see
 * @property {number} [black] with `white`, the window: the values in the file that are shown as black and as white
 * @property {number} [white]
 */

/**
 * @typedef {object} FileFacts
 * @property {number} width of the upright file
 * @property {number} height
 * @property {1 | 3} channels
 * @property {"u8" | "u16" | "float"} format
 * @property {number} low its least value
 * @property {number} high its greatest
 * @property {number} black the window that is used unless another is asked for
 * @property {number} white
 */

/** @typedef {Item & FileFacts} Facts */

/**
 * @typedef {object} Neighbours Up to 12 frames on each side, in the order of their names, within the image's run, or
 * its folder or file if the project has no groups.
 * @property {Item[]} items
 * @property {number} index the place of the image itself among them, from 0
 */

/**
 * What the worker computes on request. Ask again, about twice a second, until `fresh`. Meanwhile an earlier `value` may
 * be there to show. Images that have been answered since are already left out of it.
 * @template T
 * @typedef {object} Computed
 * @property {boolean} fresh whether it reflects every answer
 * @property {T} [value]
 * @property {string} [reason] why there is no value, in words, such as that two classes need labels first
 */

/**
 * @typedef {{items: Item[], total: number}} Grid Up to 200 of the `total` unanswered images, the surest first.
 * Of a large pool, only a sample of 10,000 is looked at.
 */

/**
 * @typedef {object} PoolMap Up to 2,000 images, in which alike ones lie close.
 * @property {(Item & {x: number, y: number})[]} items with x and y from 0 to 1
 */

/**
 * @typedef {object} Review The labels that are likeliest to be wrong, the likeliest first. `predicted` is what the
 * other labels favour. Answering with the same label confirms it, which takes it off the list and adds no other.
 * @property {Item[]} items
 */

/** @typedef {{groups: Item[][]}} Unfamiliar Groups of images that are like each other, and least like the labelled. */

/**
 * @typedef {object} Evidence Where in an image the evidence for its predicted class lies. It covers the image as the
 * model sees it (`as=model`).
 * @property {string} class
 * @property {number[][]} heat rows from the top, of values from 0 to 1, which only clear evidence reaches
 */

/**
 * @typedef {{value: number, low: number, high: number}} Estimate A share from 0 to 1, with its 95% interval.
 *
 * @typedef {object} AuditSummary
 * @property {number} id
 * @property {string} [source] the folder that it was drawn from, unless that is the pool
 * @property {number} asked
 * @property {number} answered
 * @property {string} model the hash of the model that it judges
 * @property {boolean} [stale] whether the model has changed since; unknown until the whole pool is encoded
 * @property {Estimate} [accuracy] once it has a result
 * @property {{name: string, recall?: Estimate}[]} [classes]
 * @property {string} scope which images the figures are about, as a phrase
 * @property {string[]} caveats what they must be read with
 */

/**
 * @typedef {object} Audit
 * @property {boolean} drawing whether the worker is still drawing a sample that was asked for
 * @property {string} [reason] why it could not, or what it is waiting for
 * @property {Item[]} pending the images still to answer, with `id` and `name` only, so that answers are blind
 * @property {AuditSummary} [summary]
 * @property {string} [other_day] a folder to draw from instead: that of `--audit`, or else the latest audit's
 */

/** @typedef {{count: number, other_day?: boolean}} AuditRequest It draws from the pool, or from that other folder. */
