/* XML through libxml2, which may read nothing but the text that it is given. */
#include <libxml/SAX2.h>
#include <libxml/parserInternals.h>
#include <limits.h>
#include <stdlib.h>

#include "host/recording.h"
#include "modules.h"

/* An element is recorded as these, then a name and a value for each attribute. */
enum { NAME, CHILDREN, TEXT, ATTRIBUTES, FIELDS };
enum { MOST_DEPTH = 256, MOST_GROWTH = 10, SPARE_BYTES = 1 << 20 };

typedef struct {
    recording *recording;
    xmlParserCtxt *document;    /* an entity's text has a parser of its own */
    long long open[MOST_DEPTH]; /* where each open element is recorded */
    int depth;
    mn_string text;      /* since the last element began */
    long long allowance; /* of bytes, which entities could otherwise multiply without end */
} reading;

static reading *reading_of(void *parser) {
    return ((xmlParserCtxt *)parser)->_private;
}

static void refuse(void *parser, const char *message) {
    const reading *self = reading_of(parser);
    record_failure(self->recording, message, xmlSAX2GetLineNumber(self->document),
                   xmlSAX2GetColumnNumber(self->document));
    xmlStopParser(parser);
}

static bool spend(void *parser, long long bytes) {
    if ((reading_of(parser)->allowance -= bytes) < 0) {
        refuse(parser, "its entities make the file over ten times as long");
    }
    return reading_of(parser)->allowance >= 0;
}

static void on_start(void *parser, const xmlChar *name, const xmlChar *prefix, const xmlChar *iri,
                     int namespace_count, const xmlChar **namespaces, int count, int defaulted,
                     const xmlChar **attributes) {
    (void)prefix, (void)iri, (void)namespace_count, (void)namespaces, (void)defaulted;
    reading *self = reading_of(parser);
    recording *to = self->recording;
    if (self->depth == MOST_DEPTH || to->error.code) {
        refuse(parser, "elements are nested more than 256 deep");
        return;
    }
    if (!spend(parser, 1)) {
        return;
    }
    if (self->depth) {
        to->numbers[self->open[self->depth - 1] + CHILDREN]++;
    }
    self->open[self->depth++] = to->count;
    self->text.size = 0;
    record_number(to, number_string(to, name, (size_t)xmlStrlen(name)));
    record_number(to, 0);
    record_number(to, 0);
    record_number(to, count);
    /* Each is a name, a prefix, a namespace, and the value's start and end. */
    for (; count > 0 && spend(parser, attributes[4] - attributes[3]); count--, attributes += 5) {
        record_number(to, number_string(to, attributes[0], (size_t)xmlStrlen(attributes[0])));
        record_number(to,
                      number_string(to, attributes[3], (size_t)(attributes[4] - attributes[3])));
    }
}

static void on_text(void *parser, const xmlChar *text, int length) {
    reading *self = reading_of(parser);
    if (spend(parser, length)) {
        mn_string_append(&self->text, text, length, &self->recording->error);
    }
}

static void on_end(void *parser, const xmlChar *name, const xmlChar *prefix, const xmlChar *iri) {
    (void)name, (void)prefix, (void)iri;
    reading *self = reading_of(parser);
    recording *to = self->recording;
    if (!to->error.code) {
        int *element = to->numbers + self->open[--self->depth];
        if (self->text.size && !element[CHILDREN]) {
            element[TEXT] = number_string(to, self->text.data, (size_t)self->text.size);
        }
    }
}

static void on_entity(void *parser, const xmlChar *name, int type, const xmlChar *public_id,
                      const xmlChar *system_id, xmlChar *content) {
    if (system_id) {
        refuse(parser, "an entity that stands for another file is not read");
    } else {
        xmlSAX2EntityDecl(parser, name, type, public_id, system_id, content);
    }
}

/* The error is const from libxml2 2.12 on, hence the casts where this is installed. */
static void on_error(void *parser, const xmlError *error) {
    if (error->domain == XML_FROM_I18N && reading_of(parser)) {
        record_failure(
            reading_of(parser)->recording,
            "this is not in the encoding that it declares; save it as UTF-8, and declare that", 0,
            0);
    } else if (error->level == XML_ERR_FATAL && reading_of(parser)) {
        record_failure(reading_of(parser)->recording, error->message ? error->message : "not XML",
                       error->line, error->int2);
    }
}

static void run_parser(recording *to, const char *text, int size) {
    xmlParserCtxt *parser = xmlCreateMemoryParserCtxt(text, size);
    if (!parser) {
        record_failure(to, "this cannot be read as XML", 0, 0);
        return;
    }
    reading self = {.recording = to,
                    .document = parser,
                    .allowance = (long long)MOST_GROWTH * size + SPARE_BYTES};
    xmlCtxtUseOptions(parser, XML_PARSE_NONET | XML_PARSE_NOENT);
    parser->_private = &self;
    *parser->sax = (xmlSAXHandler){.initialized = XML_SAX2_MAGIC,
                                   .startDocument = xmlSAX2StartDocument,
                                   .internalSubset = xmlSAX2InternalSubset,
                                   .entityDecl = on_entity,
                                   .getEntity = xmlSAX2GetEntity,
                                   .startElementNs = on_start,
                                   .endElementNs = on_end,
                                   .characters = on_text,
                                   .cdataBlock = on_text,
                                   .serror = (xmlStructuredErrorFunc)on_error};
    number_string(to, "", 0); /* so that a text of 0 is the empty one */
    /* Errors of encoding belong to no parser, and would be printed. */
    xmlSetStructuredErrorFunc(parser, (xmlStructuredErrorFunc)on_error);
    if (xmlParseDocument(parser) != 0) {
        record_failure(to, "this cannot be read as XML", 0, 0);
    }
    xmlSetStructuredErrorFunc(NULL, NULL);
    xmlFreeDoc(parser->myDoc);
    xmlFreeParserCtxt(parser);
    free(self.text.data);
}

static int next_element(lua_State *L) {
    recording *self = check_object(L, lua_upvalueindex(1), &recording_type);
    if (self->next == self->count) {
        return 0;
    }
    const int *element = self->numbers + self->next;
    const int strings = 2 * element[ATTRIBUTES];
    luaL_checkstack(L, 3 + strings, "too many attributes");
    push_recorded_string(L, self, element[NAME]);
    lua_pushinteger(L, element[CHILDREN]);
    push_recorded_string(L, self, element[TEXT]);
    for (int i = 0; i < strings; i++) {
        push_recorded_string(L, self, element[FIELDS + i]);
    }
    self->next += FIELDS + strings;
    return 3 + strings;
}

static int elements(lua_State *L) {
    size_t size = 0;
    const char *text = luaL_checklstring(L, 1, &size);
    luaL_argcheck(L, size <= INT_MAX, 1, "the text is too long");
    recording *self = push_recording(L);
    run_parser(self, text, (int)size);
    weigh_object(L, -1);
    if (self->error.code) {
        return push_failure(L, self);
    }
    lua_pushcclosure(L, next_element, 1);
    return 1;
}

int open_xml(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"elements", elements}, {0}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
