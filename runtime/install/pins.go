package install

// Version is the release of ONNX Runtime that is fetched when none is found.
const Version = "1.31.1"

const (
	gpuPlatform      = "linux/amd64"
	cudaProviderFile = "libonnxruntime_providers_cuda.so"
	cpuLicences      = licencesFolder + "/onnxruntime"
)

// libraryNames lists the file name in Microsoft's wheel, then those in its other packages.
var libraryNames = map[string][]string{
	"linux":  {"libonnxruntime.so." + Version, "libonnxruntime.so.1", "libonnxruntime.so"},
	"darwin": {"libonnxruntime." + Version + ".dylib", "libonnxruntime.dylib"},
}

var cpuBuilds = map[string]build{
	"linux/amd64": cpuBuild("manylinux_2_28_x86_64", "1f3dea47f2f0e5117c2404cea7d21fd253ae7836a3bf167a501cdfbb2600d536",
		pinnedFile{libraryNames["linux"][0], 29352200, "fc44112fbe06d7d689c57e11d3862031f64711007e4ee020f8eed5185fd2c1d3"}),
	"linux/arm64": cpuBuild("manylinux_2_28_aarch64", "0b9a492176886992e0e875f06bc0367e333f5fff11711a2d642e18b02f3009cc",
		pinnedFile{libraryNames["linux"][0], 25265040, "8aa3b76b28c778a2b1dd660d34161adb1d508c9ccd04ff9dc80e26eca5df8467"}),
	"darwin/arm64": cpuBuild("macosx_14_0_arm64", "96dd2564b10ea7153ad9c207e7cd8e5917cb3ba521e0e0a62ac03486fdc8d56c",
		pinnedFile{libraryNames["darwin"][0], 33037336, "d586cbe89effc085a09d3341b3cfbd5c322517f9d397aeb20814af21433f2b36"}),
}

func cpuBuild(platform, sha256 string, library pinnedFile) build {
	return build{title: "ONNX Runtime", folder: "onnxruntime", wheels: []wheel{microsoftWheel("onnxruntime", Version, platform, sha256, library)}}
}

var microsoftLicences = []string{"onnxruntime/LICENSE", "onnxruntime/ThirdPartyNotices.txt"}

func microsoftWheel(name, version, platform, sha256 string, libraries ...pinnedFile) wheel {
	return wheel{
		name: name, version: version, platform: platform, sha256: sha256,
		folder: "onnxruntime/capi", libraries: libraries, licences: microsoftLicences,
	}
}

// gpuBuild is for CUDA 13.0.
var gpuBuild = build{
	title: "the GPU build", folder: "onnxruntime-gpu-" + Version, footprint: "1.2 GB to download, 1.7 GB on disk",
	wheels: append([]wheel{gpuWheel}, nvidiaWheels...),
}

var providerBuild = build{title: "the CUDA provider", folder: "onnxruntime-provider-" + Version, wheels: []wheel{gpuWheel}}

var gpuWheel = microsoftWheel(
	"onnxruntime-gpu", Version, "manylinux_2_28_x86_64", "05d548956197b9d01f59b625de740e0d6be3593f874e241a12dc0362650ecdf7",
	pinnedFile{name: libraryNames["linux"][0], size: 29421832},
	pinnedFile{name: "libonnxruntime_providers_shared.so", size: 14632},
	pinnedFile{name: cudaProviderFile, size: 284014752},
)

var nvidiaLicence = []string{"*.dist-info/licenses/License.txt"}

// nvidiaWheels lists each library after those that it needs. cuFFT is left out: the
// provider opens it only for Fourier transforms.
var nvidiaWheels = []wheel{
	{
		name: "nvidia-cuda-runtime", version: "13.0.96", platform: "manylinux2014_x86_64",
		sha256: "7f82250d7782aa23b6cfe765ecc7db554bd3c2870c43f3d1821f1d18aebf0548",
		folder: "nvidia/cu13/lib", licences: nvidiaLicence,
		libraries: []pinnedFile{{name: "libcudart.so.13", size: 704288}},
	},
	{
		name: "nvidia-cublas", version: "13.1.0.3", platform: "manylinux_2_27_x86_64",
		sha256: "ee8722c1f0145ab246bccb9e452153b5e0515fd094c3678df50b2a0888b8b171",
		folder: "nvidia/cu13/lib", licences: nvidiaLicence,
		libraries: []pinnedFile{{name: "libcublasLt.so.13", size: 541595600}, {name: "libcublas.so.13", size: 54177976}},
	},
	{
		name: "nvidia-curand", version: "10.4.0.35", platform: "manylinux_2_27_x86_64",
		sha256: "1aee33a5da6e1db083fe2b90082def8915f30f3248d5896bcec36a579d941bfc",
		folder: "nvidia/cu13/lib", licences: nvidiaLicence,
		libraries: []pinnedFile{{name: "libcurand.so.10", size: 132698328}},
	},
	{
		name: "nvidia-cuda-nvrtc", version: "13.0.88", platform: "manylinux2010_x86_64",
		sha256: "ad9b6d2ead2435f11cbb6868809d2adeeee302e9bb94bcf0539c7a40d80e8575",
		folder: "nvidia/cu13/lib", licences: nvidiaLicence,
		libraries: []pinnedFile{{name: "libnvrtc-builtins.so.13.0", size: 4380616}, {name: "libnvrtc.so.13", size: 109338064}},
	},
	{
		name: "nvidia-cudnn-cu13", version: "9.19.0.56", platform: "manylinux_2_27_x86_64",
		sha256: "d20e1734305e9d68889a96e3f35094d733ff1f83932ebe462753973e53a572bf",
		folder: "nvidia/cudnn/lib", licences: nvidiaLicence,
		libraries: []pinnedFile{
			{name: "libcudnn_graph.so.9", size: 4451728},
			{name: "libcudnn_ops.so.9", size: 39855888},
			{name: "libcudnn_adv.so.9", size: 109169104},
			{name: "libcudnn_cnn.so.9", size: 4203904},
			{name: "libcudnn_heuristic.so.9", size: 60822040},
			{name: "libcudnn_engines_precompiled.so.9", size: 245391920},
			{name: "libcudnn_engines_runtime_compiled.so.9", size: 29386400},
			{name: "libcudnn.so.9", size: 129240},
		},
	},
}
