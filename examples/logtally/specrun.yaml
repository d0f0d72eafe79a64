path: [bin]
policy: { doubts: revise }
