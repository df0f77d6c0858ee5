abi:         1
name:        "dns"
version:     "1.0.0"
description: "Records in PowerDNS, through its HTTP API"

types: "dns.record": {
	description: "All the records of one name and type"
	#Spec: {
		// The API's host, or host:port.
		server!: string
		// Whether to reach it over https.
		tls: *true | bool
		// The zone, which has to exist: example.com
		zone!: string & =~"^[a-z0-9_.-]*[a-z0-9]$"
		// The whole name, in lower case: www.example.com
		name!: string & =~"^[a-z0-9*_.-]*[a-z0-9]$"
		type!: "A" | "AAAA" | "CNAME" | "MX" | "TXT"
		// In seconds.
		ttl: *300 | int & >0
		// As in a zone file.
		values!: [string, ...string]
	}
	#Outputs: {}
	identity: #"join(["dns", spec.server, spec.name, spec.type], " ")"#
	grants:   "{http: [spec.server]}"
}
