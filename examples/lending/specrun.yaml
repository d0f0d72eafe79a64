policy: { statements: true, doubts: revise }
