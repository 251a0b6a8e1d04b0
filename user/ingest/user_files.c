// SPDX-License-Identifier: GPL-2.0
#include "ingest/user_files.h"

#include <zlib.h>

#include "base/file.h"
#include "base/text.h"
#include "ingest/user_reach.h"

#define DELETED " (deleted)"
/* Files that nobody maps are kept for the next process that runs them. */
#define MAX_IDLE_FILES 1024
#define MAX_OPEN_FILES 512L
/* An open file takes up to two descriptors, and half of all are left to others. */
#define DESCRIPTOR_SHARE 4

/* One search for the file behind a mapping. */
struct search {
	struct user_files *files;
	const struct mmap_input *map;
	const char *path;
	u64 time_ns;
	bool too_new;
};

const char *user_file_name(const struct user_file *file)
{
	const char *slash = strrchr(file->path, '/');

	return slash ? slash + 1 : file->path;
}

static void file_close(struct user_file *file)
{
	if (file->open)
		inspector_close(steal(file->open));
}

static void file_forget_objects(struct user_file *file)
{
	vec_for_each(object, &file->objects) {
		location_cache_free(&object->locations);
		map_free(&object->symbol_ids);
	}
	vec_free(&file->objects);
}

static void file_destroy(struct user_file *file)
{
	file_close(file);
	file_forget_objects(file);
	vec_free(&file->code);
	vec_free(&file->sections);
	arena_free(&file->names);
	free(file);
}

void user_files_free(struct user_files *files)
{
	vec_for_each(file, &files->all)
		file_destroy(*file);
	vec_free(&files->all);
}

void user_files_restart(struct user_files *files)
{
	vec_for_each(file, &files->all)
		file_forget_objects(*file);
}

static bool file_is_idle(const struct user_file *file)
{
	return !file->users;
}

/* The vDSO holds one descriptor for good: there is no way back to it but to read it anew. */
static bool file_can_close(const struct user_file *file)
{
	return file->open && file->kind != OBJECT_VDSO;
}

/* The least recently used file of a sort, if there are @limit of them. */
static struct user_file **files_surplus(struct user_files *files,
					bool (*of_sort)(const struct user_file *), size_t limit)
{
	struct user_file **oldest = NULL;
	size_t count = 0;

	vec_for_each(file, &files->all) {
		if (!of_sort(*file))
			continue;
		count++;
		if (!oldest || (*file)->last_use < (*oldest)->last_use)
			oldest = file;
	}
	return count >= limit ? oldest : NULL;
}

static void files_make_room_to_open(struct user_files *files)
{
	size_t limit = min(sysconf(_SC_OPEN_MAX) / DESCRIPTOR_SHARE, MAX_OPEN_FILES);
	struct user_file **surplus = files_surplus(files, file_can_close, limit);

	if (surplus)
		file_close(*surplus);
}

static struct user_file *file_create(struct search *search, const struct file_stamp *stamp)
{
	struct user_files *files = search->files;
	struct user_file *file = xcalloc(1, sizeof(*file)), **surplus;

	while ((surplus = files_surplus(files, file_is_idle, MAX_IDLE_FILES))) {
		file_destroy(*surplus);
		*surplus = files->all.at[--files->all.len];
	}
	file->kind = strcmp(search->path, VDSO_PATH) ? OBJECT_FILE : OBJECT_VDSO;
	file->path = arena_strdup(&file->names, search->path);
	file->stamp = *stamp;
	file->last_use = ++files->uses;
	return vec_push(&files->all, file);
}

/* Keeps what places an address in the file, which is needed also while the file is closed. */
static void file_describe(struct user_file *file)
{
	const struct inspected_file *elf = file->open;

	if (!elf)
		return;
	file->is_elf = true;
	file->build_id = elf->build_id;
	file->entry = elf->entry;
	vec_for_each(segment, &elf->segments)
		if (segment->executable)
			vec_push(&file->code, *segment);
	vec_for_each(section, &elf->sections) {
		vec_push(&file->sections, *section);
		vec_last(&file->sections)->name = arena_strdup(&file->names, section->name);
	}
}

/* Takes over @fd. */
static void file_open(struct user_files *files, struct user_file *file, int fd, u32 pid)
{
	AUTO_CLOSE int root = files->context->options.live ? process_root_open(pid) : -1;
	struct inspected_file *elf;

	files_make_room_to_open(files);
	if (error_discard(inspector_open(files->context->inspector, fd, &elf)))
		return;
	inspector_attach_debug(elf, root, file->path);
	file->open = elf;
}

static struct file_stamp stamp_of(const struct stat *status)
{
	return (struct file_stamp){ status->st_dev, status->st_ino, status->st_size,
				    status->st_ctim.tv_sec * NSEC_PER_SEC +
					    status->st_ctim.tv_nsec };
}

static bool file_has_stamp(const struct user_file *file, const struct file_stamp *stamp)
{
	return !memcmp(&file->stamp, stamp, sizeof(*stamp));
}

static struct user_file *search_by_stamp(const struct search *search,
					 const struct file_stamp *stamp)
{
	vec_for_each(file, &search->files->all)
		if (file_has_stamp(*file, stamp) && !strcmp((*file)->path, search->path))
			return *file;
	return NULL;
}

static struct user_file *search_by_build_id(const struct search *search)
{
	vec_for_each(file, &search->files->all)
		if ((*file)->is_elf &&
		    build_id_matches(&(*file)->build_id, &search->map->build_id) &&
		    !strcmp((*file)->path, search->path))
			return *file;
	return NULL;
}

static struct user_file *search_route(struct search *search, enum route route)
{
	AUTO_CLOSE int fd =
		route_open(route, &search->files->context->options, search->map, search->path);
	const struct mmap_input *map = search->map;
	struct file_stamp stamp;
	struct user_file *file;
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return NULL;
	if (!map->build_id.size) {
		enum proof proof = route_prove(route, map, fd, &status, &search->files->clock,
					       search->time_ns);

		search->too_new |= proof == PROOF_TOO_NEW;
		if (proof != PROOF_HOLDS)
			return NULL;
	}
	stamp = stamp_of(&status);
	file = search_by_stamp(search, &stamp);
	if (!file) {
		file = file_create(search, &stamp);
		file_open(search->files, file, fd, map->pid);
		fd = -1;
		file_describe(file);
	}
	if (map->build_id.size && !build_id_matches(&file->build_id, &map->build_id))
		return NULL;
	return file;
}

static struct user_file *search_vdso(struct search *search)
{
	const struct ingest_context *context = search->files->context;
	struct inspected_file *elf;
	AUTO_BUFFER image = {};
	struct file_stamp stamp;
	struct user_file *file;

	vdso_read(search->map, context->options.live, &image);
	if (!image.len)
		return NULL;
	stamp = (struct file_stamp){ .inode = crc32_z(0, image.at, image.len), .size = image.len };
	file = search_by_stamp(search, &stamp);
	if (!file) {
		file = file_create(search, &stamp);
		if (!error_discard(
			    inspector_open_bytes(context->inspector, image.at, image.len, &elf))) {
			inspector_attach_debug(elf, -1, NULL);
			file->open = elf;
		}
		file_describe(file);
	}
	if (!context->options.live && !build_id_matches(&file->build_id, &search->map->build_id))
		return NULL;
	return file;
}

/* Its inode keeps a file apart from others that had its name. */
static struct user_file *search_unread(struct search *search)
{
	const struct mmap_input *map = search->map;
	const struct file_stamp stamp = { .inode = map->inode };
	struct user_file *file;

	vec_for_each(known, &search->files->all)
		if (file_has_stamp(*known, &stamp) && !strcmp((*known)->path, search->path) &&
		    !memcmp(&(*known)->build_id, &map->build_id, sizeof(map->build_id)))
			return *known;
	file = file_create(search, &stamp);
	file->build_id = map->build_id;
	return file;
}

static struct user_file *search_proved(struct search *search)
{
	struct user_file *file = search_by_build_id(search);

	if (!search->files->context->options.live && !search->map->build_id.size)
		return NULL;
	if (!file && !strcmp(search->path, VDSO_PATH))
		file = search_vdso(search);
	/* The same build may have been copied over the one that is open, which then gives no answers. */
	if (file && file_can_close(file) && inspector_was_rewritten(file->open))
		file_close(file);
	for (enum route route = 0; !file && route < ROUTES; route++)
		file = search_route(search, route);
	return file;
}

struct user_file *user_file_get(struct user_files *files, const struct mmap_input *map, u64 time_ns,
				bool *ask_again)
{
	size_t suffix = text_has_suffix(map->path, DELETED) ? strlen(DELETED) : 0;
	AUTO_FREE char *path = xstrndup(map->path, strlen(map->path) - suffix);
	struct search search = { .files = files, .map = map, .path = path, .time_ns = time_ns };
	struct user_file *file = search_proved(&search);

	*ask_again = !file && search.too_new;
	file = file ?: search_unread(&search);
	file->users++;
	file->last_use = ++files->uses;
	return file;
}

static void file_reopen(struct user_files *files, struct user_file *file,
			const struct mmap_input *map, enum route route)
{
	AUTO_CLOSE int fd = route_open(route, &files->context->options, map, file->path);
	struct file_stamp stamp;
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return;
	stamp = stamp_of(&status);
	if (!file->build_id.size && !file_has_stamp(file, &stamp))
		return;
	file_open(files, file, fd, map->pid);
	fd = -1;
	if (file->open && file->build_id.size &&
	    !build_id_matches(&file->open->build_id, &file->build_id))
		file_close(file);
}

struct inspected_file *user_file_inspect(struct user_files *files, struct user_file *file,
					 const struct mmap_input *map)
{
	file->last_use = ++files->uses;
	for (enum route route = 0; !file->open && file->is_elf && route < ROUTES; route++)
		file_reopen(files, file, map, route);
	return file->open;
}

struct user_object *user_file_object(struct user_files *files, struct user_file *file, size_t place)
{
	if (place == file->objects.len)
		vec_extend(&file->objects, 1)->id =
			writer_define(files->context->writer, RECORD_OBJECT,
				      &(struct object){
					      .kind = file->kind,
					      .name = user_file_name(file),
					      .path = file->path[0] == '/' ? file->path : NULL,
					      .build_id = file->build_id,
					      .sections = { file->sections.at, file->sections.len },
				      });
	return &file->objects.at[place];
}
