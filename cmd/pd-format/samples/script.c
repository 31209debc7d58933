/* --script: the layout that `perf script` gives a recording with call chains.
 *
 *	python3 4242 [001] 12345.678901:     250000 cpu-clock:
 *		          14f2a0 Py_TYPE+0x90 (inlined)
 *		          14f2a0 list_append+0x90 (/usr/bin/python3)
 *
 * A tracepoint's fields follow the name of its event.
 */
#include <inttypes.h>

#include "cmd/pd-format/fields/field_text.h"
#include "cmd/pd-format/samples/text_cache.h"
#include "cmd/pd-format/shared/export.h"
#include "common/base/text.h"

/* The layout has no count, so a combined sample is repeated. That must come to an end. */
#define MOST_REPEATS 100000000

/* Samples hold no process addresses, so user code goes by its offset in the file. */
static uint64_t shown_address(const struct frame *frame, const struct module *module)
{
	const bool based = module->kind == MODULE_KERNEL || module->kind == MODULE_KERNEL_MODULE ||
			   module->kind == MODULE_BPF;
	return frame->offset + (based ? module->base : 0);
}

/* Flame graph scripts tell JIT code by perf's name for it, which is that of its map. */
static void add_object(struct buffer *out, const struct dictionary *dict, module_id id)
{
	const struct module *module = &dict->modules.items[id];
	if (module->kind == MODULE_JIT && module->pid)
		buffer_printf(out, "/tmp/perf-%" PRIu32 ".map", module->pid);
	else if (module->path && module->kind != MODULE_KERNEL && module->kind != MODULE_JIT)
		text_make_printable(out, dictionary_string(dict, module->path));
	else
		text_make_printable(out, dictionary_module_name(dict, id));
}

static void render_frame(void *context, struct buffer *out, frame_id id)
{
	const struct dictionary *dict = context;
	const struct frame *frame = &dict->frames.items[id];
	const struct module *module = &dict->modules.items[frame->module];
	const struct symbol *symbol = &frame->symbol;

	for (uint32_t level = frame_name_count(frame); level--;) {
		buffer_printf(out, "\t%16" PRIx64 " ", shown_address(frame, module));
		if (symbol->level_count) {
			text_make_printable(
				out, dictionary_string(dict, symbol->levels[level].function));
			if (!(frame->flags & FRAME_NO_OFFSET) && frame->offset >= symbol->start)
				buffer_printf(out, "+0x%" PRIx64, frame->offset - symbol->start);
		} else {
			buffer_add_text(out, "[unknown]");
		}
		buffer_add_text(out, " (");
		if (level)
			buffer_add_text(out, "inlined");
		else
			add_object(out, dict, frame->module);
		buffer_add_text(out, ")\n");
	}
}

static void add_padded(struct buffer *out, uint64_t value, size_t width, char padding)
{
	size_t digits = 1;
	for (uint64_t rest = value; rest >= 10; rest /= 10)
		digits++;
	for (; digits < width; digits++)
		buffer_add_char(out, padding);
	buffer_add_decimal(out, value);
}

static void add_comm(struct buffer *out, const char *comm)
{
	/* Readers take a line that starts with # for a comment, and with a space for a frame. */
	if (*comm == '#' || *comm == ' ')
		buffer_printf(out, "\\x%02x", *comm++);
	text_make_printable(out, comm);
}

static void add_heading(struct buffer *out, const struct export *export,
			const struct sample *sample, uint64_t period)
{
	add_comm(out, comm_name(export->dict, sample->comm));
	buffer_add_char(out, ' ');
	add_padded(out, sample->tid == NO_ID ? 0 : sample->tid, 7, ' ');
	if (sample->cpu != NO_ID) {
		buffer_add_text(out, " [");
		add_padded(out, sample->cpu, 3, '0');
		buffer_add_char(out, ']');
	}
	const uint64_t microseconds = sample->time == NO_TIME ? 0 : sample->time / 1000;
	buffer_add_char(out, ' ');
	add_padded(out, microseconds / 1000000, 5, ' ');
	buffer_add_char(out, '.');
	add_padded(out, microseconds % 1000000, 6, '0');
	buffer_add_text(out, ": ");
	add_padded(out, period, 10, ' ');
	buffer_add_char(out, ' ');
	text_make_printable(out, dictionary_event_name(export->dict, sample->event));
	buffer_add_text(out, ": ");
}

static bool write_samples(struct export *export, struct error *err)
{
	AUTO_TEXT_CACHE frames = { .render = render_frame, .context = export->dict };
	AUTO_FIELD_TEXT fields = { .dict = export->dict };
	struct buffer *text = output_buffer(export->out);
	struct sample sample;
	while (export_next(export, &sample, err)) {
		if (sample.count > MOST_REPEATS)
			return fail(err,
				    "a sample stands for %" PRIu64 " others, too many for --script "
				    "to repeat; --folded, --json and --pprof keep the count",
				    sample.count);
		for (uint64_t copy = 0; copy < sample.count; copy++) {
			add_heading(text, export, &sample,
				    sample.period / sample.count +
					    (copy < sample.period % sample.count));
			field_text_add(&fields, &sample, text);
			buffer_add_char(text, '\n');
			for (uint32_t i = 0; i < sample.stack.depth; i++)
				text_cache_append(&frames, text, sample.stack.frames[i]);
			buffer_add_char(text, '\n');
			if (!output_drain(export->out, err))
				return false;
		}
	}
	return !error_is_set(err);
}

const struct format format_script = { "script", "text in the layout of perf script",
				      .streams = true, .needs = NEEDS_STACKS,
				      .write_samples = write_samples };
