//! `#[members(OWNER)]`

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Expr, ExprLit, Ident, ImplItem, ImplItemFn, ItemImpl, Lit, LitStr, Path, Result, parse_quote};

use crate::params::{Receiver, bind, take_attribute};

fn doc(attributes: &[Attribute]) -> String {
    let lines =
        attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(|attribute| match &attribute
            .meta
            .require_name_value()
            .ok()?
            .value
        {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        });
    lines.collect::<Vec<_>>().join("\n")
}

fn take_names(attributes: &mut Vec<Attribute>, attribute: &str) -> Result<Vec<String>> {
    std::iter::from_fn(|| take_attribute(attributes, attribute))
        .map(|it| Ok(it.parse_args::<LitStr>()?.value()))
        .collect()
}

/// A `#[member] const NAME: usize` stands for a getter and a setter of that member.
fn member_accessors(constant: &Ident) -> [ImplItem; 2] {
    let name = constant.to_string().to_lowercase();
    let (getter, setter) = (format_ident!("get_{name}_member"), format_ident!("set_{name}_member"));
    let (value, given) = (quote!(::montane_vm::__private::Value), quote!(::montane_vm::__private::Given));
    [
        parse_quote! {
            #[getter] #[name(#name)]
            fn #getter(this: &#value) -> Option<#value> { this.member(Self::#constant) }
        },
        parse_quote! {
            #[setter] #[name(#name)]
            fn #setter(this: &#value, value: #given<#value>) { this.set_member(Self::#constant, value.0); }
        },
    ]
}

struct Member {
    /// The Python name, then its aliases.
    names: Vec<String>,
    role: &'static str,
    shortcut: Ident,
    doc: String,
    signature: TokenStream,
    /// The functions that the VM calls.
    glue: TokenStream,
    is_next: bool,
}

fn member(block: &syn::Type, function: &mut ImplItemFn, def: &Ident) -> Result<Member> {
    let (vm, ident) = (quote!(::montane_vm::__private), function.sig.ident.clone());
    let mut has = |attribute| take_attribute(&mut function.attrs, attribute).is_some();
    let (getter, setter, constant) = (has("getter"), has("setter"), has("constant"));
    let mut names = take_names(&mut function.attrs, "name")?;
    if names.is_empty() {
        let name = ident.unraw().to_string();
        names.push(name.strip_prefix("set_").filter(|_| setter).unwrap_or(&name).to_owned());
    }
    names.extend(take_names(&mut function.attrs, "alias")?);
    let shortcut =
        take_attribute(&mut function.attrs, "shortcut").map_or(Ok(format_ident!("None")), |it| it.parse_args())?;
    let binding = bind(&mut function.sig)?;
    let role = match binding.receiver {
        _ if getter => "Getter",
        _ if setter => "Setter",
        _ if constant => "Constant",
        Receiver::Class if names[0] == "__new__" => "New",
        Receiver::Class => "ClassMethod",
        Receiver::Instance => "Method",
        Receiver::None => "Function",
    };
    let (prologue, arguments) = (&binding.prologue, &binding.arguments);
    let is_next = names[0] == "__next__" && role == "Method";
    let body = if is_next {
        quote!(#prologue #vm::call_next(vm, next, this))
    } else {
        quote!(#prologue #vm::IntoStep::into_step(<#block>::#ident(#(#arguments),*)))
    };
    let next = is_next.then(|| {
        let pass_vm = binding.takes_vm.then(|| quote!(vm,));
        quote! {
            fn next(vm: &mut #vm::Vm, this: &#vm::Value) -> #vm::Step {
                let this = #vm::FromValue::from_value(vm, this, #vm::Site::receiver(&#def.def))?;
                #vm::IntoNext::into_next(<#block>::#ident(#pass_vm this))
            }
        }
    });
    let glue = quote! {
        #next
        #[allow(unused_variables)]
        fn call(vm: &mut #vm::Vm, def: &'static #vm::Def, all: #vm::Args<'_>) -> #vm::Step { #body }
    };
    Ok(Member { names, role, shortcut, doc: doc(&function.attrs), signature: binding.signature, glue, is_next })
}

pub fn expand(owner: &Path, mut block: ItemImpl) -> Result<TokenStream> {
    let native = quote!(::montane_vm::__private);
    let mut accessors = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Const(constant) = item
            && take_attribute(&mut constant.attrs, "member").is_some()
        {
            accessors.extend(member_accessors(&constant.ident));
        }
    }
    block.items.extend(accessors);

    // The first name of member N is the static MEMBER_N_0.
    let static_name = |member: usize, alias: usize| format_ident!("MEMBER_{member}_{alias}");
    let mut members = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Fn(function) = item {
            members.push(member(&block.self_ty, function, &static_name(members.len(), 0))?);
        }
    }

    let (mut statics, mut listed) = (quote!(), Vec::new());
    for (index, member) in members.iter().enumerate() {
        let Member { shortcut, doc, signature, glue, .. } = member;
        let role = format_ident!("{}", member.role);
        let setter = members.iter().position(|other| other.role == "Setter" && other.names[0] == member.names[0]);
        let setter = match setter.filter(|_| member.role == "Getter").map(|setter| static_name(setter, 0)) {
            Some(setter) => quote!(Some(&#setter)),
            None => quote!(None),
        };
        let next = if member.is_next { quote!(Some(next)) } else { quote!(None) };
        for (alias, name) in member.names.iter().enumerate() {
            let (this, first) = (static_name(index, alias), static_name(index, 0));
            let (glue, entry_points) = match alias {
                0 => (glue.clone(), quote!(call: call, next: #next)),
                _ => (quote!(), quote!(call: #first.def.call, next: None)),
            };
            statics.extend(quote! {
                #[allow(unsafe_code)]
                static #this: #native::Member = {
                    #glue
                    let def = #native::Def {
                        name: #name,
                        doc: #doc,
                        role: #native::Role::#role,
                        shortcut: #native::Shortcut::#shortcut,
                        owner: #owner.owner(),
                        signature: #signature,
                        setter: #setter,
                        #entry_points,
                    };
                    unsafe { #native::Member::declare(&#this, def) }
                };
            });
            if member.role != "Setter" {
                listed.push(this);
            }
        }
    }

    let (name, count) = (&block.self_ty, listed.len());
    Ok(quote! {
        pub(crate) struct #name;

        #[allow(non_snake_case)]
        #block

        const _: () = {
            #statics
            static MEMBERS: [&#native::Member; #count] = [#(&#listed),*];
            ::montane_vm::__private::inventory::submit!(#native::MemberTable { owner: #owner.owner(), members: &MEMBERS });
        };
    })
}
