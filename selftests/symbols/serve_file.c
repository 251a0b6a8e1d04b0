// SPDX-License-Identifier: GPL-2.0
/*
 * serve_file PATH FILE: an HTTP server with one file. It prints its port, then each request's first
 * line. Unlike elfutils' debuginfod, it listens on the loopback address alone.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static void answer(int client, const char *path, const char *file)
{
	FILE *request = fdopen(client, "r");
	char first[512] = "", header[512];
	struct stat status;
	int fd = -1;

	if (fgets(first, sizeof(first), request))
		fputs(first, stdout);
	while (fgets(header, sizeof(header), request) && header[0] != '\r')
		;
	if (strstr(first, path))
		fd = open(file, O_RDONLY);
	if (fd < 0 || fstat(fd, &status)) {
		dprintf(client, "HTTP/1.0 404 Not Found\r\n\r\n");
	} else {
		dprintf(client, "HTTP/1.0 200 OK\r\nContent-Length: %lld\r\n\r\n",
			(long long)status.st_size);
		while (sendfile(client, fd, NULL, status.st_size) > 0)
			;
		close(fd);
	}
	fclose(request);
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int server = socket(AF_INET, SOCK_STREAM, 0), client;
	socklen_t size = sizeof(address);

	if (argc != 3 || bind(server, (struct sockaddr *)&address, size) || listen(server, 4) ||
	    getsockname(server, (struct sockaddr *)&address, &size)) {
		perror("serve_file");
		return 1;
	}
	setlinebuf(stdout);
	printf("%d\n", ntohs(address.sin_port));
	while ((client = accept(server, NULL, NULL)) >= 0)
		answer(client, argv[1], argv[2]);
	return 1;
}
