package store

import "testing"

func TestDecomposedWordsHaveTheComposedKey(t *testing.T) {
	if KeyOf([]string{"cafe\u0301"}) != KeyOf([]string{"caf\u00e9"}) {
		t.Error("the keys differ")
	}
}
