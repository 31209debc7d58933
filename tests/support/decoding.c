#include "tests/support/decoding.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/pd-decode/decoder.h"

#define KEPT_SIZE_MOST 8192

static void show_frame(struct buffer *out, struct dictionary *dict, frame_id id)
{
	uint32_t flags = dict->frames.items[id].flags;
	buffer_printf(out, "%s%s%s", flags & FRAME_KERNEL ? "k:" : "",
		      dictionary_string(dict, dictionary_frame_name(dict, id, 0)),
		      flags & FRAME_RETURN ? "^" : "");
}

static void show_string(struct buffer *out, const struct dictionary *dict, const char *label,
			string_id id)
{
	if (id)
		buffer_printf(out, "%s=%s ", label, dictionary_string(dict, id));
}

static void show_module(struct buffer *out, const struct dictionary *dict,
			const struct module *module)
{
	static const char *const kinds[] = { "unknown", "file",	  "vdso", "jit",
					     "kernel",	"module", "bpf" };
	buffer_printf(out, "%s ", kinds[module->kind]);
	show_string(out, dict, "path", module->path);
	show_string(out, dict, "id", module->build_id);
	show_string(out, dict, "anchor", module->anchor);
	show_string(out, dict, "release", module->release);
	if (module->base)
		buffer_printf(out, "base=%" PRIx64 " ", module->base);
	if (module->inode)
		buffer_printf(out, "inode=%" PRIu32 ":%" PRIu32 ":%" PRIu64 ":%" PRIu32 " ",
			      module->device_major, module->device_minor, module->inode,
			      module->inode_generation);
	if (module->kind == MODULE_JIT)
		buffer_printf(out, "pid=%" PRIu32 " ", module->pid);
}

static void show_user(struct buffer *out, const struct user_state *user)
{
	size_t count = __builtin_popcountll(user->register_mask);
	buffer_printf(out, "%s mask=%" PRIx64 " ", arch_name(user->arch), user->register_mask);
	if (count)
		buffer_printf(out, "%" PRIx64 "..%" PRIx64 " ", user->registers[0],
			      user->registers[count - 1]);
	buffer_add_text(out, "stack=");
	buffer_add(out, user->stack, user->stack_size);
	buffer_printf(out, "/%" PRIu32 " ", user->stack_limit);
}

static void show_data(struct buffer *out, const struct sample *sample)
{
	if (sample->has & SAMPLE_HAS_ADDRESS)
		buffer_printf(out, "address=%" PRIx64 " ", sample->address);
	if (sample->has & SAMPLE_HAS_WEIGHT)
		buffer_printf(out, "weight=%" PRIu64 " ", sample->weight);
	if (sample->has & SAMPLE_HAS_DATA_SOURCE)
		buffer_printf(out, "source=%" PRIx64 " ", sample->data_source);
	if (sample->raw_size)
		buffer_printf(out, "raw=%.*s/%" PRIu32 " ", (int)sample->raw_size, sample->raw,
			      sample->raw_size);
}

static void show_sample(struct buffer *out, struct dictionary *dict, const struct sample *sample,
			unsigned show)
{
	const struct event *event = &dict->events.items[sample->event];
	if (show & ONLY_MADE && !strstr(dictionary_string(dict, event->name), "-time"))
		return;
	if (show & SHOW_TIME)
		buffer_printf(out, "%" PRId64 " ", (int64_t)sample->time);
	if (show & SHOW_EVENT)
		buffer_printf(out, "%s%s ", dictionary_string(dict, event->name),
			      event->unit ? "(ns)" : "");
	if (show & SHOW_IDS)
		buffer_printf(out, "%d %d/%d ", (int)sample->cpu, (int)sample->pid,
			      (int)sample->tid);
	if (show & SHOW_COMM)
		buffer_printf(out, "%s ", dictionary_string(dict, sample->comm));
	if (show & SHOW_PERIOD)
		buffer_printf(out, "%" PRIu64 " ", sample->period);
	for (uint32_t i = 0; show & SHOW_STACK && i < sample->stack.depth; i++) {
		show_frame(out, dict, sample->stack.frames[i]);
		buffer_add_char(out, ' ');
	}
	if (show & SHOW_STOP)
		buffer_printf(out, "%s ", sample->stop ? stop_reason_name(sample->stop) : "none");
	if (show & SHOW_MODULE)
		show_module(out, dict, &dict->modules.items[dict->frames.items[sample->ip].module]);
	for (uint32_t i = 0; show & SHOW_BRANCHES && i < sample->branch_count; i++) {
		const struct branch *branch = &sample->branches[i];
		const struct jump *jump = &dict->jumps.items[branch->jump];
		show_frame(out, dict, jump->from);
		buffer_add_char(out, '>');
		show_frame(out, dict, jump->to);
		buffer_printf(out, "/%u/%d/%d ", branch->cycles, jump->flags, jump->type);
	}
	if (show & SHOW_USER && sample->has & SAMPLE_HAS_USER_STATE)
		show_user(out, &sample->user);
	if (show & SHOW_DATA)
		show_data(out, sample);
	struct labels labels = sample->labels;
	for (struct label label; show & SHOW_LABELS && labels_next(&labels, &label);)
		buffer_printf(out, "@%s=%s ", label.name, label.value);
	if (out->size && out->bytes[out->size - 1] == ' ')
		out->bytes[out->size - 1] = '\n';
}

static void add_line(struct buffer *out, const char *text, const char *path)
{
	for (const char *found; (found = strstr(text, path)); text = found + strlen(path))
		buffer_printf(out, "%.*sinput", (int)(found - text), text);
	buffer_printf(out, "%s\n", text);
}

static char *decode_into(struct buffer *out, const char *path, struct wait_hook on_wait,
			 unsigned show)
{
	struct error err = { 0 };
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(recording) *recording = recording_open(path, on_wait, false, &err);
	char enter[] = "enter", exit[] = "exit";
	const struct span_ends ends = { enter, exit };
	const struct decoder_options options = {
		.strict = show & STRICTLY,
		.timing = { show & OFF_CPU, show & WALL, show & LATENCY, &ends, !!(show & SPANS) },
		.no_callers = show & NO_CALLERS
	};
	AUTO(decoder) *decoder = recording ? decoder_new(recording, dict, options) : NULL;
	for (const struct sample *sample; decoder && (sample = decoder_next(decoder, &err));)
		show_sample(out, dict, sample, show);
	if (error_is_set(&err)) {
		buffer_add_text(out, "error: ");
		add_line(out, err.message, path);
	}
	vec_each(&dict->remarks.notes, note) {
		if (show & NO_NOTES || !note->kind)
			continue;
		buffer_printf(out, "%s %" PRIu64 " ", dictionary_string(dict, note->kind),
			      note->count);
		add_line(out, dictionary_string(dict, note->text), path);
	}
	return buffer_text(out);
}

char *decode_path(const char *path, unsigned show)
{
	return decode_into(&(struct buffer){ 0 }, path, (struct wait_hook){ 0 }, show);
}

static void keep(const struct buffer *bytes)
{
	const char *folder = getenv("PD_KEEP_RECORDINGS");
	if (!folder || !bytes->size || bytes->size > KEPT_SIZE_MOST)
		return;
	AUTO_FREE char *path =
		xasprintf("%s/%016" PRIx64, folder, hash_bytes(bytes->bytes, bytes->size));
	FILE *file = fopen(path, "w");
	if (!file || fwrite(bytes->bytes, bytes->size, 1, file) != 1 || fclose(file))
		abort();
}

static bool write_all(int fd, const struct buffer *bytes, size_t piece)
{
	for (size_t at = 0; at < bytes->size; at += piece) {
		size_t size = bytes->size - at < piece ? bytes->size - at : piece;
		if (write(fd, bytes->bytes + at, size) != (ssize_t)size)
			return false;
	}
	return true;
}

static char *decode_descriptor(int fd, unsigned show)
{
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	char *text = decode_path(path, show);
	close(fd);
	return text;
}

char *decode_bytes(const struct buffer *bytes, unsigned show)
{
	keep(bytes);
	if (!(show & THROUGH_PIPE)) {
		int fd = memfd_create("recording", 0);
		if (fd < 0 || !write_all(fd, bytes, bytes->size))
			abort();
		return decode_descriptor(fd, show);
	}

	int ends[2];
	pid_t writer = pipe(ends) ? -1 : fork();
	if (writer < 0)
		abort();
	if (!writer) {
		close(ends[0]);
		_exit(!write_all(ends[1], bytes, 4093));
	}
	close(ends[1]);
	char *text = decode_descriptor(ends[0], show);
	waitpid(writer, NULL, 0);
	return text;
}

char *decode_fake(struct fake *fake, unsigned show)
{
	AUTO_BUFFER file = fake_file(fake);
	return decode_bytes(&file, show);
}

struct live_pipe {
	int ends[2];
	struct buffer text;
};

static void end_live_pipe(void *context)
{
	struct live_pipe *live = context;
	buffer_add_text(&live->text, "wait\n");
	close(live->ends[1]);
}

char *decode_live(const struct buffer *bytes, unsigned show)
{
	struct live_pipe live = { 0 };
	if (pipe(live.ends) || !write_all(live.ends[1], bytes, bytes->size))
		abort();
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", live.ends[0]);
	char *text =
		decode_into(&live.text, path, (struct wait_hook){ end_live_pipe, &live }, show);
	close(live.ends[0]);
	return text;
}
