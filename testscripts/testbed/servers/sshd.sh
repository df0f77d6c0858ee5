debian openssh-server openssh-client sudo busybox-static
provide sshd ssh ssh-keygen busybox
