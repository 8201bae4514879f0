//! Finding the members of builtin classes and modules, which any file may declare.

use std::sync::LazyLock;

use super::{Member, Owner};
use crate::builtins::str::{hash_text, same_text};
use crate::prelude::*;

#[doc(hidden)]
pub struct MemberTable {
    pub owner: Owner,
    pub members: &'static [&'static Member],
}

inventory::collect!(MemberTable);

fn members_of(owner: Owner) -> Vec<&'static Member> {
    // The registry is a long linked list, and each class that is used asks for every one of its ancestors.
    static BY_OWNER: LazyLock<Vec<(usize, &[&Member])>> = LazyLock::new(|| {
        let tables = inventory::iter::<MemberTable>().map(|table| (table.owner.address().addr(), table.members));
        let mut tables: Vec<_> = tables.collect();
        tables.sort_unstable_by_key(|&(owner, _)| owner);
        tables
    });
    let owner = owner.address().addr();
    let rest = &BY_OWNER[BY_OWNER.partition_point(|&(other, _)| other < owner)..];
    rest.iter().take_while(|&&(other, _)| other == owner).flat_map(|&(_, members)| members).copied().collect()
}

/// A hash table of members by name.
pub(crate) struct MemberIndex {
    slots: Box<[Option<(i64, &'static Member)>]>,
    /// The members of the first owner, by name: the order of registration depends on the linker.
    own: Box<[&'static Member]>,
}

impl MemberIndex {
    /// The members of these owners; an earlier owner hides a later one's.
    pub fn of(owners: impl Iterator<Item = Owner>) -> Self {
        let mut groups: Vec<_> = owners.map(members_of).collect();
        let mut slots = vec![None; (groups.iter().map(Vec::len).sum::<usize>() * 2 + 1).next_power_of_two()];
        for &member in groups.iter().flatten() {
            let hash = hash_text(member.def.name.as_bytes());
            let slot = Self::probe(&slots, hash, member.def.name.as_bytes());
            let (_, first) = *slots[slot].get_or_insert((hash, member));
            let repeated = !std::ptr::eq(first, member) && first.def.owner.address() == member.def.owner.address();
            assert!(!repeated, "{} is declared twice", member.def.qualname());
        }
        let mut own = groups.swap_remove(0);
        own.sort_unstable_by_key(|member| member.def.name);
        Self { slots: slots.into(), own: own.into() }
    }

    #[inline]
    fn probe(slots: &[Option<(i64, &'static Member)>], hash: i64, name: &[u8]) -> usize {
        let mask = slots.len() - 1;
        let mut slot = hash as usize & mask;
        while slots[slot].is_some_and(|(other, member)| other != hash || !same_text(member.def.name.as_bytes(), name)) {
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[inline]
    pub fn member(&self, name: &Str) -> Option<&'static Member> {
        self.slots[Self::probe(&self.slots, name.hash(), name.as_bytes())].map(|(_, member)| member)
    }

    #[inline]
    pub fn get(&self, name: &Str) -> Option<Value> {
        self.member(name).map(|member| member.to_value())
    }

    pub fn own(&self, name: &Str) -> Option<Value> {
        let owner = self.own.first()?.def.owner.address();
        self.member(name).filter(|member| member.def.owner.address() == owner).map(|member| member.to_value())
    }

    pub fn own_members(&self) -> &[&'static Member] {
        &self.own
    }

    pub fn own_items(&self) -> Vec<(Value, Value)> {
        self.own.iter().map(|member| (member.def.name.into(), member.to_value())).collect()
    }
}
