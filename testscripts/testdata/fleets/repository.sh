# Makes a repository of tiny packages, and the only one that apt knows.
set -e
: "${THROWAWAY:?this wipes the package database, and is only for a throw-away root}"
mkdir /repository && cd /repository
while read -r name version depends; do
	mkdir -p "$name$version/DEBIAN" "$name$version/etc"
	echo "$version" >"$name$version/etc/$name.conf"
	echo "/etc/$name.conf" >"$name$version/DEBIAN/conffiles"
	printf "Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: nobody\nDescription: tiny\n${depends:+Depends: $depends\n}" "$name" "$version" >"$name$version/DEBIAN/control"
	dpkg-deb -Znone --build "$name$version" . >/dev/null
done <<END
tiny-a 1
tiny-a 2
tiny-b 1
tiny-c 1 tiny-b
END
dpkg-scanpackages --multiversion . >Packages
rm -rf /etc/apt/sources.list.d/* /etc/apt/apt.conf.d/* /var/lib/apt/lists/* /var/lib/dpkg/info/* /var/lib/dpkg/triggers/File
: >/var/lib/dpkg/status
echo "deb [trusted=yes] file:/repository ./" >/etc/apt/sources.list
