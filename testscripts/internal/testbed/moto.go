package testbed

import (
	"os/exec"
	"path/filepath"
	"strconv"
)

// Moto returns the port of this run's stand-in for AWS.
var Moto = Lazy("moto", startMoto)

// AWSEnvironment points an AWS client at a loopback port, and at nothing else.
func AWSEnvironment(port int) []string {
	return []string{
		"AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ENDPOINT_URL=http://127.0.0.1:" + strconv.Itoa(port),
		// moto reads a template from S3 by path only if the URL has this name.
		"AWS_ENDPOINT_URL_S3=http://localhost:" + strconv.Itoa(port),
	}
}

func startMoto(dir string) (int, error) {
	port, err := FreePort()
	if err != nil {
		return 0, err
	}
	cmd := exec.Command(Program("moto", "moto_server"), "-H", "127.0.0.1", "-p", strconv.Itoa(port))
	cmd.Dir, cmd.Env = dir, append(AWSEnvironment(port), "HOME="+dir, "PATH=/usr/bin:/bin")
	process, err := Start(cmd, filepath.Join(dir, "log"))
	if err != nil {
		return 0, err
	}
	return port, process.Await(Listening("127.0.0.1:" + strconv.Itoa(port)))
}
