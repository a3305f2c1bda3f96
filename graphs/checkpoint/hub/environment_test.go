package hub

import (
	"path/filepath"
	"testing"
)

func mustReadEnvironment(t *testing.T) environment {
	t.Helper()
	env, err := readEnvironment()
	if err != nil {
		t.Fatal(err)
	}
	return env
}

func TestCacheFolderPrecedence(t *testing.T) {
	home := clearEnvironment(t)
	for _, setting := range []struct{ name, value, want string }{ // each overrules those before it
		{"HF_HOME", "", ".cache/huggingface/hub"},
		{"XDG_CACHE_HOME", filepath.Join(home, "xdg"), "xdg/huggingface/hub"},
		{"HF_HOME", "~/hf", "hf/hub"},
		{"HF_HUB_CACHE", "$HOME/models", "models"},
	} {
		t.Setenv(setting.name, setting.value)
		if got, want := filepath.Clean(mustReadEnvironment(t).cacheDir), filepath.Join(home, setting.want); got != want {
			t.Errorf("with %s=%s, the cache is %s, want %s", setting.name, setting.value, got, want)
		}
	}
}

func TestTokenPrecedence(t *testing.T) {
	home := clearEnvironment(t)
	mustWrite(t, filepath.Join(home, ".cache", "huggingface", "token"), "saved\n")
	mustWrite(t, filepath.Join(home, "elsewhere"), "moved")
	for _, setting := range []struct{ name, value, want string }{
		{"HF_TOKEN", "", "saved"},
		{"HF_TOKEN_PATH", "~/absent", ""},
		{"HF_TOKEN_PATH", "~/elsewhere", "moved"},
		{"HF_TOKEN", "given", "given"},
		{"HF_HUB_DISABLE_IMPLICIT_TOKEN", "yes", ""},
	} {
		t.Setenv(setting.name, setting.value)
		if got := mustReadEnvironment(t).token; got != setting.want {
			t.Errorf("with %s=%s, the token is %q, want %q", setting.name, setting.value, got, setting.want)
		}
	}
}

func TestEndpoint(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	t.Setenv("HF_ENDPOINT", f.hub.URL+"/")
	checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
	t.Setenv("HF_ENDPOINT", "no-scheme")
	checkRefused(t, modelName, "HF_ENDPOINT must be")
}
