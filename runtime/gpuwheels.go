package runtime

// What the pinned build, which is for CUDA 13.0, asks of a machine.
const (
	gpuPlatform       = "linux/amd64"
	neededCUDA        = 13_000 // as the driver counts: 1000 × major + 10 × minor
	neededDriver      = 580
	neededCapability  = 75 // 10 × major + minor
	gpuBuildFolder    = "onnxruntime-gpu-" + Version
	gpuBuildFootprint = "1.2 GB to download, 1.7 GB on disk"

	cudaProviderFile = "libonnxruntime_providers_cuda.so"
)

// gpuWheel is a package that supplies part of the GPU build.
type gpuWheel struct {
	name, version string
	platform      string // pip's tag
	sha256        string // of the whole wheel
	folder        string // where the libraries are in it
	libraries     []sizedFile
	licences      []string // patterns
}

type sizedFile struct {
	name string
	size int64
}

var nvidiaLicence = []string{"*.dist-info/licenses/License.txt"}

// nvidiaWheels lists each library after those that it needs. cuFFT is left out: the
// provider opens it only for Fourier transforms.
var nvidiaWheels = []gpuWheel{
	{
		name: "nvidia-cuda-runtime", version: "13.0.96", platform: "manylinux2014_x86_64",
		sha256: "7f82250d7782aa23b6cfe765ecc7db554bd3c2870c43f3d1821f1d18aebf0548",
		folder: "nvidia/cu13/lib", licences: nvidiaLicence,
		libraries: []sizedFile{{"libcudart.so.13", 704288}},
	},
	{
		name: "nvidia-cublas", version: "13.1.0.3", platform: "manylinux_2_27_x86_64",
		sha256: "ee8722c1f0145ab246bccb9e452153b5e0515fd094c3678df50b2a0888b8b171",
		folder: "nvidia/cu13/lib", licences: nvidiaLicence,
		libraries: []sizedFile{{"libcublasLt.so.13", 541595600}, {"libcublas.so.13", 54177976}},
	},
	{
		name: "nvidia-curand", version: "10.4.0.35", platform: "manylinux_2_27_x86_64",
		sha256: "1aee33a5da6e1db083fe2b90082def8915f30f3248d5896bcec36a579d941bfc",
		folder: "nvidia/cu13/lib", licences: nvidiaLicence,
		libraries: []sizedFile{{"libcurand.so.10", 132698328}},
	},
	{
		name: "nvidia-cuda-nvrtc", version: "13.0.88", platform: "manylinux2010_x86_64",
		sha256: "ad9b6d2ead2435f11cbb6868809d2adeeee302e9bb94bcf0539c7a40d80e8575",
		folder: "nvidia/cu13/lib", licences: nvidiaLicence,
		libraries: []sizedFile{{"libnvrtc-builtins.so.13.0", 4380616}, {"libnvrtc.so.13", 109338064}},
	},
	{
		name: "nvidia-cudnn-cu13", version: "9.19.0.56", platform: "manylinux_2_27_x86_64",
		sha256: "d20e1734305e9d68889a96e3f35094d733ff1f83932ebe462753973e53a572bf",
		folder: "nvidia/cudnn/lib", licences: nvidiaLicence,
		libraries: []sizedFile{
			{"libcudnn_graph.so.9", 4451728},
			{"libcudnn_ops.so.9", 39855888},
			{"libcudnn_adv.so.9", 109169104},
			{"libcudnn_cnn.so.9", 4203904},
			{"libcudnn_heuristic.so.9", 60822040},
			{"libcudnn_engines_precompiled.so.9", 245391920},
			{"libcudnn_engines_runtime_compiled.so.9", 29386400},
			{"libcudnn.so.9", 129240},
		},
	},
}

var microsoftGPUWheel = gpuWheel{
	name: "onnxruntime-gpu", version: Version, platform: "manylinux_2_28_x86_64",
	sha256: "05d548956197b9d01f59b625de740e0d6be3593f874e241a12dc0362650ecdf7",
	folder: "onnxruntime/capi", licences: []string{"onnxruntime/LICENSE", "onnxruntime/ThirdPartyNotices.txt"},
	libraries: []sizedFile{
		{"libonnxruntime.so." + Version, 29421832},
		{"libonnxruntime_providers_shared.so", 14632},
		{cudaProviderFile, 284014752},
	},
}

func gpuWheels() []gpuWheel { return append([]gpuWheel{microsoftGPUWheel}, nvidiaWheels...) }
