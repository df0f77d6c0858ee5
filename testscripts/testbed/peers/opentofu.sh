conda 'opentofu=1.11' terraform-provider-local
