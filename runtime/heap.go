package runtime

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

static void trim_heap(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
*/
import "C"

// trimHeap returns what a closed session freed to the system. glibc keeps it in the arena of the thread that
// allocated it, so each session of a job that opens several in turn would add to the peak.
func trimHeap() { C.trim_heap() }
