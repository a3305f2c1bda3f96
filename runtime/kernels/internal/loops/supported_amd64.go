package loops

import "golang.org/x/sys/cpu"

// Supported returns the sets that this CPU can run, the fastest first.
func Supported() (sets []*Set) {
	x := cpu.X86
	if !x.HasAVX2 || !x.HasFMA {
		return nil
	}
	if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VNNI {
		sets = append(sets, &avx512)
	}
	if x.HasAVXVNNI {
		sets = append(sets, &avxvnni)
	}
	return append(sets, &avx2)
}
