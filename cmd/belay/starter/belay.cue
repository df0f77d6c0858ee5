// The name finds this bundle's state, which belay keeps in .belay/ beside this file.
name: "starter"

// Set a param with --param who=you, or in a file named by --params.
params: who: {type: "string", default: "world"}

resources: greeting: {
	type: "file"
	spec: {
		path:    "out/hello.txt"
		content: "Hello, ${{ params.who }}!\n"
	}
}

// A policy judges every change before the first one is made.
policies: "not-world-writable": {
	match:   #"change.type == "file" && change.action != "delete""#
	assert:  #"bitand(octal(change.spec.mode ?? "0644"), 2) == 0"#
	message: "others must not be able to write a file"
}

// If a check fails, the run is undone.
checks: greets: {
	use: "command"
	with: command: ["grep", "-q", "Hello", "out/hello.txt"]
	timeout: "5s"
}

exports: file: "${{ resources.greeting.path }}"
