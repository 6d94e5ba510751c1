//! Tells whether a file is on a network share, where SQLite's WAL mode is unsafe: its readers and
//! its writer coordinate through shared memory, which two machines do not have.

use std::path::Path;

/// The file need not exist, but its folder must. Where the system does not say, it is local.
pub(crate) fn is_on_share(path: &Path) -> bool {
    let folder = || std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
    path.canonicalize().ok().or_else(folder).is_some_and(|real| is_remote(&real))
}

#[cfg(target_os = "linux")]
fn is_remote(real: &Path) -> bool {
    std::fs::read("/proc/self/mounts")
        .is_ok_and(|mounts| is_remote_mount(&String::from_utf8_lossy(&mounts), real))
}

/// `mounts` is the text of `/proc/self/mounts`. 9p and virtiofs are left out: they are how WSL and
/// containers reach the disks of the machine that they run on.
#[cfg(any(target_os = "linux", test))]
fn is_remote_mount(mounts: &str, real: &Path) -> bool {
    const REMOTE: &str = "nfs nfs4 cifs smb3 afs ceph lustre gpfs fuse.sshfs fuse.rclone \
                          fuse.glusterfs fuse.ceph-fuse fuse.s3fs fuse.gvfsd-fuse";
    let mounts = mounts.lines().filter_map(|line| {
        let mut fields = line.split(' ').skip(1);
        let folder = fields.next()?.replace(r"\040", " ").replace(r"\134", r"\");
        real.starts_with(&folder).then_some((folder.len(), fields.next()?))
    });
    // Of two mounts on one folder, the later hides the earlier.
    let innermost = mounts.max_by_key(|(length, _)| *length);
    innermost.is_some_and(|(_, kind)| REMOTE.split(' ').any(|remote| remote == kind))
}

#[cfg(target_os = "macos")]
fn is_remote(real: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(real).is_ok_and(|volume| volume.f_flags & MNT_LOCAL == 0)
}

/// The canonical path of a file on a mapped drive is `\\?\UNC\server\share\...`.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn is_remote(real: &Path) -> bool {
    use std::path::{Component, Prefix};
    let Some(Component::Prefix(prefix)) = real.components().next() else { return false };
    matches!(prefix.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..))
}

#[test]
fn the_innermost_mount_decides() {
    let mounts = "/dev/sda1 / ext4 rw 0 0\n\
                  auto /home autofs rw 0 0\n\
                  nas:/home /home nfs4 rw 0 0\n\
                  tmpfs /home/me/tmp tmpfs rw 0 0\n\
                  //nas/games /mnt/my\\040games cifs rw 0 0\n";
    for (path, remote) in [
        ("/homework/s.acr", false),
        ("/home/me/s.acr", true),
        ("/home/me/tmp/s.acr", false),
        ("/mnt/my games/s.acr", true),
    ] {
        assert_eq!(is_remote_mount(mounts, Path::new(path)), remote, "{path}");
    }
}
