#include "cmd/pd-symbolize/code/source_files.h"

#include <md5.h>

#include "common/io/files.h"

/* Debug information may name any file at all. */
#define LARGEST_FILE ((size_t)32 << 20)
#define MOST_BYTES_KEPT ((size_t)128 << 20)
#define LONGEST_LINE 400
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct source_file {
	bool found;
	struct buffer bytes;
	VEC(uint32_t) line_starts;
	uint64_t modified;
	bool has_md5;
	uint8_t md5[MD5_DIGEST_LENGTH];
};

struct source_files {
	const source_maps *maps;
	struct interner paths;
	VEC(struct source_file) all; /* by the number of the path */
	size_t bytes_kept;
};

struct source_files *source_files_new(const source_maps *maps)
{
	struct source_files *files = xcalloc(1, sizeof(*files));
	files->maps = maps;
	return files;
}

static void forget_files(struct source_files *files)
{
	vec_each(&files->all, file) {
		buffer_release(&file->bytes);
		vec_release(&file->line_starts);
	}
	vec_release(&files->all);
	interner_release(&files->paths);
	files->bytes_kept = 0;
}

void source_files_free(struct source_files *files)
{
	if (files)
		forget_files(files);
	free(files);
}

/* As compilers count them: a line ends in LF, CR LF or CR. */
static void find_lines(struct source_file *file)
{
	const char *text = buffer_text(&file->bytes);
	const size_t mark = strlen(BYTE_ORDER_MARK);
	vec_push(&file->line_starts, strncmp(text, BYTE_ORDER_MARK, mark) ? 0 : mark);
	for (size_t i = 0; i < file->bytes.size; i++)
		if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n'))
			vec_push(&file->line_starts, i + 1);
}

static bool read_file(struct source_file *file, const char *path)
{
	struct stat status;
	/* Files in /proc claim to be empty, and some never end. */
	if (stat(path, &status) || !status.st_size || (uint64_t)status.st_size > LARGEST_FILE ||
	    !read_regular_file(path, &file->bytes))
		return false;
	file->modified = file_stamp_of(&status).modified;
	find_lines(file);
	return true;
}

/* NULL if the map is for another folder. */
static char *mapped_path(const char *map, const char *path)
{
	const char *equals = strchr(map, '=');
	size_t size = equals - map;
	while (size && map[size - 1] == '/')
		size--;
	return !strncmp(path, map, size) && path[size] == '/'
		       ? xasprintf("%s%s", equals + 1, path + size)
		       : NULL;
}

static bool find_file(const struct source_files *files, struct source_file *file, const char *path)
{
	vec_each(files->maps, map) {
		AUTO_FREE char *mapped = mapped_path(*map, path);
		if (mapped && read_file(file, mapped))
			return true;
	}
	return read_file(file, path);
}

static struct source_file *file_at(struct source_files *files, const char *path)
{
	if (files->bytes_kept > MOST_BYTES_KEPT)
		forget_files(files);
	const uint32_t number = interner_add(&files->paths, path, strlen(path));
	const bool is_new = number == files->all.count;
	struct source_file *file = vec_at(&files->all, number);
	if (is_new) {
		file->found = find_file(files, file, path);
		files->bytes_kept += file->bytes.size;
	}
	return file;
}

static enum source_state judge(struct source_file *file, struct source_witness witness)
{
	if (!witness.md5)
		return witness.built && file->modified > witness.built ? SOURCE_NEWER
								       : SOURCE_SOUND;
	if (!file->has_md5) {
		MD5_CTX context;
		MD5Init(&context);
		MD5Update(&context, (const uint8_t *)file->bytes.bytes, file->bytes.size);
		MD5Final(file->md5, &context);
		file->has_md5 = true;
	}
	return memcmp(file->md5, witness.md5, sizeof(file->md5)) ? SOURCE_CHANGED : SOURCE_SOUND;
}

static size_t shown_size(const char *text)
{
	size_t size = 0;
	while (size < LONGEST_LINE && text[size] && text[size] != '\n' && text[size] != '\r')
		size++;
	/* A cut must not fall inside a character of UTF-8. */
	while (size && (text[size] & 0xc0) == 0x80)
		size--;
	while (size && (text[size - 1] == ' ' || text[size - 1] == '\t'))
		size--;
	return size;
}

struct source_line source_files_line(struct source_files *files, const char *path, uint32_t line,
				     struct source_witness witness)
{
	struct source_file *file = file_at(files, path);
	if (!file->found)
		return (struct source_line){ 0 };
	struct source_line found = { .state = judge(file, witness) };
	if (line && line <= file->line_starts.count) {
		found.text = file->bytes.bytes + file->line_starts.items[line - 1];
		found.size = shown_size(found.text);
	}
	return found;
}
