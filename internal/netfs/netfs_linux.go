package netfs

import "golang.org/x/sys/unix"

// The numbers of the cluster file systems that package unix does not name.
const lustre, gpfs, beegfs, panfs, gfs2 = 0x0bd00bd0, 0x47504653, 0x19830326, 0xaad7aaea, 0x01161970

func isRemote(path string) bool {
	var system unix.Statfs_t
	if unix.Statfs(path, &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC,
		unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.OCFS2_SUPER_MAGIC,
		lustre, gpfs, beegfs, panfs, gfs2:
		return true
	}
	return false
}
