package checkpoint

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// checksumKey names the checksum in a safetensors file's metadata, and those of an export's files in its config.json.
// Its number is the version of the recipe.
const checksumKey = "polyview_checksum_1"

const (
	blankChecksum = "00000000"
	checksumBlock = 4 << 20
	// metadataReach is how far into a file its metadata is sought. In ours it comes first.
	metadataReach = 4096
)

var (
	castagnoli       = crc32.MakeTable(crc32.Castagnoli)
	recordedChecksum = regexp.MustCompile(`"` + checksumKey + `":"([0-9a-f]{8})"`)
)

// checksum is the CRC-32C of the little-endian CRC-32Cs of a file's blocks from start on, so that all cores can work on it.
// It reads the file and does not map it, which would make all of it count as the process's memory.
func checksum(file *os.File, start int64) (string, error) {
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	blocks := int((max(info.Size()-start, 0) + checksumBlock - 1) / checksumBlock)
	sums, workers := make([]byte, crc32.Size*blocks), min(runtime.GOMAXPROCS(0), blocks)
	var group errgroup.Group
	for worker := range workers {
		group.Go(func() error {
			buffer := make([]byte, 256<<10) // small enough to stay in the processor's cache
			for block := worker; block < blocks; block += workers {
				hash := crc32.New(castagnoli)
				if _, err := io.CopyBuffer(hash, io.NewSectionReader(file, start+int64(block)*checksumBlock, checksumBlock), buffer); err != nil {
					return err
				}
				binary.LittleEndian.PutUint32(sums[crc32.Size*block:], hash.Sum32())
			}
			return nil
		})
	}
	err = group.Wait()
	return fmt.Sprintf("%08x", crc32.Checksum(sums, castagnoli)), err
}

// findChecksum returns the checksum that a safetensors file records, or "", with its place and that of the tensors.
func findChecksum(file *os.File) (recorded string, at, tensorsAt int64) {
	head := make([]byte, metadataReach)
	_, _ = file.ReadAt(head, 0) // a short file ends in zeros here, and its reader reports any fault
	match := recordedChecksum.FindSubmatchIndex(head)
	if match == nil {
		return "", 0, 0
	}
	return string(head[match[2]:match[3]]), int64(match[2]), int64(binary.LittleEndian.Uint64(head)) + 8
}

// seal replaces the blank checksum of a safetensors file that has just been written.
func seal(file *os.File) error {
	_, at, tensorsAt := findChecksum(file)
	sum, err := checksum(file, tensorsAt)
	if err == nil {
		_, err = file.WriteAt([]byte(sum), at)
	}
	return err
}

// verifyTensors holds a safetensors file against its checksum, if it has one.
func verifyTensors(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return nil //nolint:nilerr // Its reader says more, and the weights may be in other files.
	}
	defer func() { _ = file.Close() }()
	recorded, _, tensorsAt := findChecksum(file)
	if recorded == "" || tensorsAt < 0 || tensorsAt > 1<<32 {
		return nil
	}
	sum, err := checksum(file, tensorsAt)
	if err == nil && sum != recorded {
		return mismatch(path)
	}
	return err
}

func mismatch(path string) error {
	return fmt.Errorf("%s does not match the checksum that polyview wrote with it, so its weights are damaged; copy or download it again", path)
}

// Verify holds the weights against their checksum, which only models that polyview wrote have.
// Whatever reads the weights calls it.
func (c *Checkpoint) Verify() error {
	if c.IsONNX() {
		return c.verifyExport()
	}
	return verifyTensors(filepath.Join(cmp.Or(c.Snapshot.BaseDir, c.Snapshot.Dir), weightsFile))
}

// fileRecord describes a file of an export.
type fileRecord struct {
	Size     int64  `json:"size"`
	Checksum string `json:"checksum"`
}

func recordOf(path string) (fileRecord, error) {
	file, err := os.Open(path)
	if err != nil {
		return fileRecord{}, err
	}
	defer func() { _ = file.Close() }()
	size, _ := file.Seek(0, io.SeekEnd) // checksum would fail too
	sum, err := checksum(file, 0)
	return fileRecord{size, sum}, err
}

// verifyExport passes over a file of another size: some tool has rewritten that, and one that is cut short doesn't parse.
func (c *Checkpoint) verifyExport() error {
	var records map[string]fileRecord
	_ = json.Unmarshal(c.rawConfig[checksumKey], &records) // the key is optional
	for _, name := range []string{exportedFile, exportedFile + "_data"} {
		if info, err := os.Stat(c.path(name)); err != nil || info.Size() != records[name].Size || info.Size() == 0 {
			continue
		}
		found, err := recordOf(c.path(name))
		if err != nil {
			return err
		}
		if found != records[name] {
			return mismatch(c.path(name))
		}
	}
	return nil
}
