# The wheels' files go in as they are: not stripped, and offering nothing to other packages.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none
%global _binary_payload w3.zstdio

Name: @NAME@
Version: @VERSION@
Release: 1
Summary: @SUMMARY@
License: Apache-2.0 AND LGPL-3.0-only AND MIT AND BSD-3-Clause AND LicenseRef-see-licences-folder
URL: @HOMEPAGE@
AutoReqProv: no
Requires: (python3 >= @OLDEST@ with python3 < @TOO_NEW@)
Requires: glibc >= @GLIBC@
Requires: @NEEDS@
Requires(preun): findutils
Recommends: @WANTS@

%description
Installing it starts nothing and enables nothing. Run "@COMMAND@ setup"
in your desktop to begin.

%install
cp -al @ROOT@/. %{buildroot}

%pre
@PREINST@

%posttrans
@POSTINST@

%preun
@PRERM@

%files
@PREFIX@
/usr/bin/@COMMAND@
/usr/include/w3bs_desktop.h
/usr/lib64/libw3bs_desktop.so*
/usr/lib64/pkgconfig/@COMMAND@.pc
/usr/share/bash-completion/completions/@COMMAND@
/usr/share/fish/vendor_completions.d/@COMMAND@.fish
/usr/share/zsh/site-functions/_@COMMAND@
