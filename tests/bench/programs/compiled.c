/* What the gcc workload compiles, again and again. It is never run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct word {
	struct word *left, *right;
	unsigned count;
	char text[32];
};

static struct word *insert(struct word *tree, const char *text)
{
	if (!tree) {
		tree = calloc(1, sizeof(*tree));
		if (!tree)
			abort();
		snprintf(tree->text, sizeof(tree->text), "%s", text);
	}
	int order = strcmp(text, tree->text);
	if (order < 0)
		tree->left = insert(tree->left, text);
	else if (order > 0)
		tree->right = insert(tree->right, text);
	else
		tree->count++;
	return tree;
}

static void print_and_free(struct word *tree)
{
	if (!tree)
		return;
	print_and_free(tree->left);
	printf("%8u %s\n", tree->count, tree->text);
	print_and_free(tree->right);
	free(tree);
}

int main(void)
{
	struct word *tree = NULL;
	char text[32];
	while (scanf("%31s", text) == 1)
		tree = insert(tree, text);
	print_and_free(tree);
	return 0;
}
