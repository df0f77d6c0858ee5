abi:  1
name: "marker"

evaluators: marker: {
	description: "Ready once a path exists on the target"
	#Spec: {
		// What the service makes when it is ready.
		path!: string @belay(path)
	}
	grants: "{read: [spec.path]}"
}
